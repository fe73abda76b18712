// Gives each op of the table an XLA handler. The Python package calls it like this:
//
//   arguments  The inputs that are present. With `trim`, a true size for each row.
//   results    The op's results, padded with zeros, and then each chosen size.
//   attrs      attr_NAME   Each attr, as a string or an array of int64 or float64.
//              absent      The positions of the absent inputs, if there are any.
//              trim        Rows of (input, axis) for inputs that are padded.
//              narrow      If it is there, int32 may stand for int64, as without x64.
#include <limits>

#include "gen_ops/adapters/jax_api.h"
#include "gen_ops/adapters/jax_threads.h"
#include "gen_ops/adapters/plumbing.h"
#include "gen_ops/detail/call.h"

namespace gen_ops::jax {
namespace {

using namespace detail;

class AttrReader {
 public:
  explicit AttrReader(const Attrs& attrs) : attrs_(attrs) {
    for (int i = 0; i < attrs.size; ++i) {
      if (name_at(i) == "narrow") is_narrow = true;
      if (name_at(i) == "absent") absent = array<int64_t>(i, DType::kInt64, "absent");
      if (name_at(i) == "trim") trim = array<int64_t>(i, DType::kInt64, "trim");
    }
  }

  bool is_narrow = false;
  Ints absent;
  Ints trim;

  Value read(const AttrSpec& spec) const {
    const int index = find(spec.name);
    if (index == kNone) fail({"the attr ", spec.name, " is missing"});
    Value value;
    switch (spec.kind) {
      case AttrSpec::kString: {
        if (attrs_.types[index] != kStringAttr) refuse(spec.name);
        const Text& text = *static_cast<const Text*>(attrs_.attrs[index]);
        value.text = {text.ptr, text.len};
        break;
      }
      case AttrSpec::kInts:
        value.ints = array<int64_t>(index, DType::kInt64, spec.name);
        break;
      case AttrSpec::kFloats:
        value.floats = array<double>(index, DType::kFloat64, spec.name);
        break;
      case AttrSpec::kFloat:
        value.real = scalar<double>(index, DType::kFloat64, spec.name);
        break;
      case AttrSpec::kInt:
        value.integer = scalar<int64_t>(index, DType::kInt64, spec.name);
        break;
      case AttrSpec::kBool:
      case AttrSpec::kType: {
        const int limit = spec.kind == AttrSpec::kBool ? 2 : kDTypeCount;
        value.integer = scalar<int64_t>(index, DType::kInt64, spec.name);
        if (value.integer < 0 || value.integer >= limit) refuse(spec.name);
        break;
      }
    }
    return value;
  }

 private:
  [[noreturn]] static void refuse(const char* name) {
    fail({"the attr ", name, " has the wrong type"});
  }

  std::string_view name_at(int i) const {
    return {attrs_.names[i]->ptr, attrs_.names[i]->len};
  }

  int find(std::string_view name) const {
    constexpr std::string_view kPrefix = "attr_";
    for (int i = 0; i < attrs_.size; ++i) {
      if (name_at(i).substr(0, kPrefix.size()) == kPrefix &&
          name_at(i).substr(kPrefix.size()) == name)
        return i;
    }
    return kNone;
  }

  template <class T>
  Span<const T> array(int index, DType dtype, const char* name) const {
    if (attrs_.types[index] != kArrayAttr) refuse(name);
    const Array& items = *static_cast<const Array*>(attrs_.attrs[index]);
    if (items.dtype != kDTypes[dtype]) refuse(name);
    return {static_cast<const T*>(items.data), static_cast<int64_t>(items.size)};
  }

  template <class T>
  T scalar(int index, DType dtype, const char* name) const {
    const Span<const T> items = array<T>(index, dtype, name);
    if (items.size() != 1) refuse(name);
    return items[0];
  }

  const Attrs& attrs_;
};

Buffer buffer_at(const Operands& operands, int64_t index) {
  if (index >= operands.size || operands.types[index] != kBufferOperand) {
    fail({"the call has too few arrays"});
  }
  const Operand& operand = *static_cast<const Operand*>(operands.items[index]);
  return {kDTypes.find(operand.dtype), Ints(operand.dims, operand.rank), operand.data};
}

// Copies between tensors that differ in one axis, and fills any rest with zeros.
void copy_resized(const Buffer& from, const Buffer& to, int64_t axis) {
  if (to.byte_count() == 0) return;
  int64_t rows = 1;
  for (int64_t i = 0; i < axis; ++i) rows *= (*to.shape)[i];
  const int64_t from_row = from.byte_count() / rows;
  const int64_t to_row = to.byte_count() / rows;
  const int64_t common = std::min(from_row, to_row);
  for (int64_t row = 0; row < rows; ++row) {
    char* start = static_cast<char*>(to.data) + row * to_row;
    std::copy_n(static_cast<const char*>(from.data) + row * from_row, common, start);
    std::fill_n(start + common, to_row - common, 0);
  }
}

class JaxCall final : public Host {
 public:
  JaxCall(const Op& op, const CallFrame& frame)
      : op_(op),
        frame_(frame),
        attrs_(frame.attrs),
        call_(op, read_attrs(), *this, arena_),
        staged_(arena_.make<Buffer>(op.result_count())) {}

  void run() {
    if (frame_.rets.size != staged_.size() + op_.chosen_sizes.size()) {
      fail({"the call has the wrong number of results"});
    }
    read_inputs();
    call_.run(Device::kCpu);
    for (int result = 0; result < staged_.size(); ++result) {
      if (staged_[result].is_present()) deliver(result, staged_[result]);
    }
    for (int i = 0; i < op_.chosen_sizes.size(); ++i) {
      int64_t size = call_.chosen_size(i);
      const int result = static_cast<int>(staged_.size()) + i;
      check_result(result, DType::kInt64, Ints());
      deliver(result, {DType::kInt64, Ints(), &size});
    }
  }

  // XLA has allocated the results. The kernel gets other memory for one that must still
  // be padded or narrowed.
  void* allocate(int result, DType dtype, Ints shape) override {
    const int output = result - op_.ref_count();
    const int chosen = output < 0 ? kNone : chosen_size_of(op_.outputs[output]);
    const Shapes& shapes = call_.shapes();
    const Buffer given = check_result(
        result, dtype,
        chosen == kNone ? shape : *shapes.of_output(output, shapes.at_most(chosen)));
    if (chosen == kNone && given.dtype == dtype) return given.data;
    staged_[result] = new_buffer(dtype, shape);
    return staged_[result].data;
  }

  void run_tasks(int64_t count, Task task, void* job) override {
    run_on_pool(frame_, count, task, job);
  }

 private:
  Span<const Value> read_attrs() {
    const Span<Value> values = arena_.make<Value>(op_.attrs.size());
    for (int i = 0; i < values.size(); ++i) values[i] = attrs_.read(op_.attrs[i]);
    return values;
  }

  Buffer new_buffer(DType dtype, Ints shape) {
    return {dtype, shape, arena_.allocate(Buffer{dtype, shape}.byte_count())};
  }

  void read_inputs() {
    const Ints absent = attrs_.absent;
    const Ints trim = attrs_.trim;
    const int64_t first_size = frame_.args.size - trim.size() / 2;
    int64_t next = 0;
    for (int i = 0; i < op_.inputs.size(); ++i) {
      if (std::find(absent.begin(), absent.end(), i) != absent.end()) continue;
      if (next >= first_size) fail({"the call has too few arrays"});
      Buffer input = buffer_at(frame_.args, next++);
      for (int64_t row = 0; row < trim.size() / 2; ++row) {
        if (trim[2 * row] != i) continue;
        input =
            trimmed(input, trim[2 * row + 1], buffer_at(frame_.args, first_size + row));
      }
      if (!contains(allowed_dtypes(op_, op_.inputs[i]), input.dtype)) {
        input = widened(input);
      }
      call_.set_input(i, input.dtype, *input.shape, input.data);
    }
    if (next != first_size) fail({"the call has too many arrays"});
  }

  // Takes the padding off, since a gradient's kernel would take it for data.
  Buffer trimmed(const Buffer& input, int64_t axis, const Buffer& given_size) {
    const Buffer size = widened(given_size);
    const Span<int64_t> shape =
        arena_.copy<int64_t>(input.shape->data(), input.shape->size());
    const bool is_size = size.dtype == DType::kInt64 && size.shape->size() == 0;
    const int64_t kept = is_size ? *static_cast<const int64_t*>(size.data) : -1;
    if (kept < 0 || kept > shape[axis]) fail({"a padded input has a wrong size"});
    shape[axis] = kept;
    const Buffer result = new_buffer(input.dtype, shape);
    copy_resized(input, result, axis);
    return result;
  }

  Buffer widened(const Buffer& input) {
    if (!attrs_.is_narrow || input.dtype != DType::kInt32) return input;
    const auto* items = static_cast<const int32_t*>(input.data);
    const int64_t count = input.byte_count() / sizeof *items;
    return {DType::kInt64, input.shape, arena_.copy<int64_t>(items, count).data()};
  }

  Buffer narrowed(const Buffer& result) {
    const auto* items = static_cast<const int64_t*>(result.data);
    const int64_t count = result.byte_count() / sizeof *items;
    for (int64_t value : Ints(items, count)) {
      if (value != static_cast<int32_t>(value)) {
        fail({"the result ", to_text(value),
              " does not fit in an int32; turn on jax_enable_x64"});
      }
    }
    return {DType::kInt32, result.shape, arena_.copy<int32_t>(items, count).data()};
  }

  Buffer check_result(int result, DType dtype, Ints shape) const {
    const Buffer given = buffer_at(frame_.rets, result);
    const DType wanted =
        attrs_.is_narrow && dtype == DType::kInt64 ? DType::kInt32 : dtype;
    const Ints found = *given.shape;
    if (given.dtype != wanted ||
        !std::equal(shape.begin(), shape.end(), found.begin(), found.end())) {
      fail({"result ", to_text(result), " must be ", name_of(wanted), to_text(shape),
            ", not ", name_of(given.dtype), to_text(found)});
    }
    return given;
  }

  void deliver(int result, Buffer staged) {
    const Buffer given = buffer_at(frame_.rets, result);
    if (staged.dtype != given.dtype) staged = narrowed(staged);
    const Ints shape = *staged.shape;
    const int64_t* padded =
        std::mismatch(shape.begin(), shape.end(), given.shape->begin()).first;
    copy_resized(staged, given, padded == shape.end() ? 0 : padded - shape.begin());
  }

  const Op& op_;
  const CallFrame& frame_;
  const AttrReader attrs_;
  Arena arena_;
  Call call_;
  Span<Buffer> staged_;
};

Error* handle(const Op& op, CallFrame& frame) {
  // XLA first calls a handler to ask which version of the interface it uses.
  if (frame.extension_start && frame.extension_start->type == kMetadataExtension) {
    Metadata& metadata =
        *reinterpret_cast<MetadataExtension*>(frame.extension_start)->metadata;
    metadata.api_version = {sizeof(Version), nullptr, kMajorVersion, kMinorVersion};
    metadata.traits = 0;
    return nullptr;
  }
  try {
    if (frame.stage != kExecuteStage) fail({"its handler can only execute"});
    JaxCall(op, frame).run();
    return nullptr;
  } catch (...) {
    const std::string message = current_error(op.name);
    CreateError request{sizeof request, nullptr, message.c_str(), kInvalidArgument};
    return frame.api->XLA_FFI_Error_Create(&request);
  }
}

template <size_t kIndex>
struct OpHandler {
  static Error* call(CallFrame* frame) { return handle(*kOps[kIndex], *frame); }
};

}  // namespace

// The handler for the op at this position of the table.
GEN_OPS_EXPORT Handler gen_ops_jax_handler(size_t op) {
  return kCallbacks<OpHandler>[op];
}

}  // namespace gen_ops::jax
