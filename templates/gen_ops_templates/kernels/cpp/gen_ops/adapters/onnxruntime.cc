// Makes each op of the table an op of onnxruntime, in version 1 of its domain.
#include <list>
#include <memory>
#include <vector>

#include "gen_ops/adapters/onnxruntime_api.h"
#include "gen_ops/adapters/plumbing.h"
#include "gen_ops/detail/call.h"

namespace gen_ops::onnxruntime {
namespace {

using namespace detail;

std::optional<Api> api;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void check(Status* status) {
  if (!status) return;
  const Owned<Status> owned(status, api->ReleaseStatus);
  fail({api->GetErrorMessage(status)});
}

Status* current_status(std::string_view subject) {
  return api->CreateStatus(kInvalidArgument, current_error(subject).c_str());
}

// onnxruntime infers the dtypes of results from those of the inputs alone. If an attr
// gives one, the results are declared as a list of any dtypes, which the model states.
bool has_stated_dtypes(const Op& op) {
  return std::any_of(
      op.outputs.begin(), op.outputs.end(), [&](const TensorSpec& output) {
        return output.type != kNone && op.types[output.type].attr != kNone;
      });
}

// What onnxruntime keeps for one node.
class Kernel {
 public:
  Kernel(const Op& op, const KernelInfo* node)
      : op_(op), attrs_(arena_.make<Value>(op.attrs.size())) {
    for (int i = 0; i < attrs_.size(); ++i) {
      const AttrSpec& spec = op.attrs[i];
      if (is_set(node, spec.name)) {
        try {
          attrs_[i] = read_attr(spec, node);
        } catch (const std::invalid_argument&) {
          fail({"the attr ", spec.name, " has the wrong type"});
        }
      } else if (spec.default_value) {
        attrs_[i] = in_32_bits(*spec.default_value);
      } else {
        fail({"the attr ", spec.name, " is missing"});
      }
    }
  }

  const Op& op() const { return op_; }
  Span<const Value> attrs() const { return attrs_; }

 private:
  // Only the error's text tells a missing attr from one of another type. If that text
  // changes, a node that relies on a default is refused, and none is misread.
  static bool is_set(const KernelInfo* node, const char* name) {
    int64_t value;
    const Owned<Status> status(api->KernelInfoGetAttribute_int64(node, name, &value),
                               api->ReleaseStatus);
    return !status ||
           !std::strstr(api->GetErrorMessage(status.get()), "No attribute with");
  }

  // A node that leaves an attr out must give what one that states its default gives.
  Value in_32_bits(Value value) {
    const int64_t count = value.floats.size();
    value.real = static_cast<float>(value.real);
    value.floats = arena_.copy<double>(
        arena_.copy<float>(value.floats.data(), count).data(), count);
    return value;
  }

  template <class T>
  Span<T> read_list(Status* (*read)(const KernelInfo*, const char*, T*, size_t*),
                    const KernelInfo* node, const char* name) {
    size_t count = 0;
    check(read(node, name, nullptr, &count));
    if (count == 0) check_is_empty(node, name);
    const Span<T> items = arena_.make<T>(count);
    check(read(node, name, items.data(), &count));
    return items;
  }

  // onnxruntime reads an attr of any other type as an empty list.
  static void check_is_empty(const KernelInfo* node, const char* name) {
    auto succeeds = [](Status* status) {
      return !Owned<Status>(status, api->ReleaseStatus);
    };
    int64_t integer;
    float real;
    size_t length = 0, ints = 0, floats = 0;
    check(api->KernelInfoGetAttributeArray_int64(node, name, nullptr, &ints));
    check(api->KernelInfoGetAttributeArray_float(node, name, nullptr, &floats));
    Allocator* allocator = nullptr;
    Tensor* tensor = nullptr;
    check(api->GetAllocatorWithDefaultOptions(&allocator));
    const bool is_tensor =
        succeeds(api->KernelInfoGetAttribute_tensor(node, name, allocator, &tensor));
    if (is_tensor) api->ReleaseValue(tensor);
    if (ints > 0 || floats > 0 || is_tensor ||
        succeeds(api->KernelInfoGetAttribute_int64(node, name, &integer)) ||
        succeeds(api->KernelInfoGetAttribute_float(node, name, &real)) ||
        succeeds(api->KernelInfoGetAttribute_string(node, name, nullptr, &length))) {
      fail({"it is not an empty list"});
    }
  }

  Value read_attr(const AttrSpec& spec, const KernelInfo* node) {
    Value value;
    switch (spec.kind) {
      case AttrSpec::kInt:
      case AttrSpec::kBool:
      case AttrSpec::kType:
        check(api->KernelInfoGetAttribute_int64(node, spec.name, &value.integer));
        if (spec.kind == AttrSpec::kType) {
          value.integer = static_cast<int>(kDTypes.find(value.integer));
        } else if (spec.kind == AttrSpec::kBool &&
                   value.integer != (value.integer & 1)) {
          fail({"a bool is 0 or 1"});
        }
        break;
      case AttrSpec::kFloat: {
        float real = 0;
        check(api->KernelInfoGetAttribute_float(node, spec.name, &real));
        value.real = real;
        break;
      }
      case AttrSpec::kString: {
        const auto text =
            read_list(api->KernelInfoGetAttribute_string, node, spec.name);
        value.text = {text.data(),
                      static_cast<size_t>(text.size() - 1)};  // It ends in NUL.
        break;
      }
      case AttrSpec::kInts:
        value.ints = read_list(api->KernelInfoGetAttributeArray_int64, node, spec.name);
        break;
      case AttrSpec::kFloats: {
        const auto floats =
            read_list(api->KernelInfoGetAttributeArray_float, node, spec.name);
        value.floats = arena_.copy<double>(floats.data(), floats.size());
        break;
      }
    }
    return value;
  }

  const Op& op_;
  Arena arena_;
  Span<Value> attrs_;
};

class OnnxruntimeCall final : public Host {
 public:
  OnnxruntimeCall(const Kernel& kernel, KernelContext* context)
      : op_(kernel.op()),
        context_(context),
        call_(op_, kernel.attrs(), *this, arena_) {}

  void run() {
    size_t inputs = 0;
    size_t results = 0;
    check(api->KernelContext_GetInputCount(context_, &inputs));
    check(api->KernelContext_GetOutputCount(context_, &results));
    if (static_cast<int64_t>(results) != op_.result_count()) {
      fail({"its node must have ", to_text(op_.result_count()), " output(s)"});
    }
    for (size_t i = 0; i < inputs; ++i) {
      const Tensor* tensor = nullptr;
      check(api->KernelContext_GetInput(context_, i, &tensor));
      if (!tensor) continue;
      const Buffer input = buffer_of(const_cast<Tensor*>(tensor));
      call_.set_input(static_cast<int>(i), input.dtype, *input.shape, input.data);
    }
    call_.run(Device::kCpu);
  }

  void* allocate(int result, DType dtype, Ints shape) override {
    Tensor* tensor = nullptr;
    check(api->KernelContext_GetOutput(context_, result, shape.data(), shape.size(),
                                       &tensor));
    if (!tensor) fail({"its node must name every output"});
    if (has_stated_dtypes(op_) && buffer_of(tensor).dtype != dtype) {
      fail({"the model must state that output ", to_text(result), " is ",
            name_of(dtype)});
    }
    void* data = nullptr;
    check(api->GetTensorMutableData(tensor, &data));
    return data;
  }

  void run_tasks(int64_t count, Task task, void* job) override {
    std::pair<Task, void*> state(task, job);
    auto run_one = [](void* erased, size_t index) {
      const auto [task, job] = *static_cast<decltype(state)*>(erased);
      task(job, static_cast<int64_t>(index));
    };
    check(api->KernelContext_ParallelFor(context_, run_one, count, 0, &state));
  }

 private:
  Buffer buffer_of(Tensor* tensor) {
    TensorInfo* info = nullptr;
    check(api->GetTensorTypeAndShape(tensor, &info));
    const Owned<TensorInfo> owned(info, api->ReleaseTensorTypeAndShapeInfo);
    int dtype = 0;
    size_t rank = 0;
    void* data = nullptr;
    check(api->GetTensorElementType(info, &dtype));
    check(api->GetDimensionsCount(info, &rank));
    const Span<int64_t> shape = arena_.make<int64_t>(rank);
    check(api->GetDimensions(info, shape.data(), rank));
    check(api->GetTensorMutableData(tensor, &data));
    return {kDTypes.find(dtype), Ints(shape), data};
  }

  const Op& op_;
  KernelContext* context_;
  Arena arena_;
  Call call_;
};

Status* compute(void* erased, KernelContext* context) {
  const Kernel& kernel = *static_cast<const Kernel*>(erased);
  try {
    OnnxruntimeCall(kernel, context).run();
    return nullptr;
  } catch (...) {
    return current_status(kernel.op().name);
  }
}

// An op with one dtype for each input. onnxruntime picks among those of one name.
class TypedOp : public CustomOp {
 public:
  TypedOp(const Op& op, const Variant& variant) : CustomOp(), op_(op) {
    for (const TensorSpec& input : op.inputs) {
      inputs_.push_back(kDTypes[dtype_of(input, variant.types)]);
      if (input.is_ref()) results_.push_back(inputs_.back());
    }
    for (const TensorSpec& output : op.outputs) {
      results_.push_back(kDTypes[dtype_of(output, variant.types)]);
    }
    if (has_stated_dtypes(op)) results_ = {kAnyDType};

    using Self = const CustomOp*;
    version = kApiVersion;
    GetName = [](Self op) { return self(op).op_.name; };
    GetExecutionProviderType = [](Self) { return "CPUExecutionProvider"; };
    GetInputTypeCount = [](Self op) { return self(op).inputs_.size(); };
    GetInputType = [](Self op, size_t i) { return self(op).inputs_[i]; };
    GetInputMemoryType = [](Self, size_t) { return kDefaultMemory; };
    GetInputCharacteristic = [](Self op, size_t i) {
      return self(op).op_.inputs[i].is_optional() ? kOptional : kRequired;
    };
    GetOutputTypeCount = [](Self op) { return self(op).results_.size(); };
    GetOutputType = [](Self op, size_t i) { return self(op).results_[i]; };
    GetOutputCharacteristic = [](Self op, size_t) {
      return has_stated_dtypes(self(op).op_) ? kVariadic : kRequired;
    };
    GetVariadicOutputMinArity = [](Self) { return 1; };
    GetVariadicOutputHomogeneity = [](Self) { return 0; };
    CreateKernelV2 = create_kernel;
    KernelComputeV2 = compute;
    KernelDestroy = [](void* kernel) { delete static_cast<Kernel*>(kernel); };
  }

  bool has_same_inputs(const TypedOp& other) const {
    return &op_ == &other.op_ && inputs_ == other.inputs_;
  }

 private:
  static const TypedOp& self(const CustomOp* op) {
    return *static_cast<const TypedOp*>(op);
  }

  static Status* create_kernel(const CustomOp* op, const void*, const KernelInfo* node,
                               void** kernel) {
    try {
      *kernel = new Kernel(self(op).op_, node);
      return nullptr;
    } catch (...) {
      return current_status(self(op).op_.name);
    }
  }

  const Op& op_;
  std::vector<int> inputs_;
  std::vector<int> results_;
};

// onnxruntime has no complex tensors.
bool can_run(const Op& op, const Variant& variant) {
  for (const Span<const TensorSpec>& tensors : {op.inputs, op.outputs}) {
    for (const TensorSpec& tensor : tensors) {
      const DType dtype = dtype_of(tensor, variant.types);
      if (dtype == DType::kComplex64 || dtype == DType::kComplex128) return false;
    }
  }
  return variant.device == Device::kCpu;
}

// The ops of the library, by domain.
class Domains {
 public:
  Domains() {
    for (const Op* op : all_ops()) {
      for (const Variant& variant : op->variants) {
        if (can_run(*op, variant)) add(op->domain, TypedOp(*op, variant));
      }
    }
  }

  void add_to(SessionOptions* options) const {
    for (const auto& named : domains_)
      check(api->AddCustomOpDomain(options, named.second));
  }

 private:
  void add(const char* domain, TypedOp op) {
    for (const TypedOp& other : ops_) {
      if (other.has_same_inputs(op)) return;
    }
    check(api->CustomOpDomain_Add(find(domain), &ops_.emplace_back(std::move(op))));
  }

  Domain* find(std::string_view name) {
    for (const auto& named : domains_) {
      if (named.first == name) return named.second;
    }
    Domain* domain = nullptr;
    check(api->CreateCustomOpDomain(name.data(), &domain));
    return domains_.emplace_back(name, domain).second;
  }

  std::list<TypedOp> ops_;
  std::vector<std::pair<std::string_view, Domain*>> domains_;
};

}  // namespace

// onnxruntime calls this from `register_custom_ops_library`.
GEN_OPS_EXPORT Status* RegisterCustomOps(SessionOptions* options, const ApiBase* base) {
  const Table table = base->GetApi(kApiVersion);
  if (!table) {
    const std::string message = "these ops need onnxruntime 1." + to_text(kApiVersion) +
                                " or later, not " + base->GetVersionString();
    return OldestApi(base->GetApi(1)).CreateStatus(kInvalidArgument, message.c_str());
  }
  try {
    // It is never freed, since a session may live until the process ends.
    static const Domains* const domains = [&] {
      api.emplace(table);
      return new Domains();
    }();
    domains->add_to(options);
    return nullptr;
  } catch (...) {
    return current_status("onnxruntime");
  }
}

}  // namespace gen_ops::onnxruntime
