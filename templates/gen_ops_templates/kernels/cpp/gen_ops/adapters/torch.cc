// Makes each op of the table a PyTorch op. The Python package adds autograd, fake
// kernels and vmap.
#include "gen_ops/adapters/torch_api.h"
#include "gen_ops/adapters/torch_overlap.h"
#include "gen_ops/detail/call.h"
#include "gen_ops/detail/dtypes.h"

namespace gen_ops::torch {
namespace {

using namespace detail;

std::optional<Api> api;
DTypeCodes dtypes;

void check(Error error, const char* deed = "describe an argument") {
  if (error) fail({"PyTorch could not ", deed});
}

template <class T, class Object>
T get(Error (*getter)(Object*, T*), Object* object) {
  T value;
  check(getter(object, &value));
  return value;
}

template <class T>
T* pointer_in(Slot slot) {
  return reinterpret_cast<T*>(static_cast<uintptr_t>(slot));
}

// A value narrower than a slot lies at its start.
template <class T>
T number_in(Slot slot) {
  T number;
  std::memcpy(&number, &slot, sizeof number);
  return number;
}

// The arguments on PyTorch's stack, all of which a kernel must free.
class Arguments {
 public:
  Arguments(const Op& op, Slot* stack) : op_(op), stack_(stack) {}
  Arguments(const Arguments&) = delete;

  ~Arguments() {
    for (int i = 0; i < op_.inputs.size(); ++i) {
      if (Tensor* tensor = input(i)) api->aoti_torch_delete_tensor_object(tensor);
      if (op_.inputs[i].is_optional()) delete pointer_in<Slot>(stack_[i]);
    }
    for (int i = 0; i < op_.attrs.size(); ++i) {
      const AttrSpec::Kind kind = op_.attrs[i].kind;
      if (kind == AttrSpec::kString) {
        api->torch_delete_string(pointer_in<String>(attr_slot(i)));
      } else if (kind == AttrSpec::kInts || kind == AttrSpec::kFloats) {
        api->torch_delete_list(pointer_in<List>(attr_slot(i)));
      }
    }
  }

  // Null if it is absent. An optional one is a pointer to a slot of its own.
  Tensor* input(int i) const {
    if (!op_.inputs[i].is_optional()) return pointer_in<Tensor>(stack_[i]);
    const Slot* inner = pointer_in<Slot>(stack_[i]);
    return inner ? pointer_in<Tensor>(*inner) : nullptr;
  }

  Span<const Value> attrs(Arena& arena) const {
    const Span<Value> values = arena.make<Value>(op_.attrs.size());
    for (int i = 0; i < values.size(); ++i) {
      const Slot slot = attr_slot(i);
      switch (op_.attrs[i].kind) {
        case AttrSpec::kInt:
          values[i].integer = number_in<int64_t>(slot);
          break;
        case AttrSpec::kFloat:
          values[i].real = number_in<double>(slot);
          break;
        case AttrSpec::kBool:
          values[i].integer = number_in<bool>(slot);
          break;
        case AttrSpec::kType:
          values[i].integer = static_cast<int>(dtypes.find(number_in<int32_t>(slot)));
          break;
        case AttrSpec::kString:
          values[i].text = {get(api->torch_string_c_str, pointer_in<String>(slot)),
                            get(api->torch_string_length, pointer_in<String>(slot))};
          break;
        case AttrSpec::kInts:
          values[i].ints = items<int64_t>(pointer_in<List>(slot), arena);
          break;
        case AttrSpec::kFloats:
          values[i].floats = items<double>(pointer_in<List>(slot), arena);
          break;
      }
    }
    return values;
  }

 private:
  Slot attr_slot(int i) const { return stack_[op_.inputs.size() + i]; }

  template <class T>
  static Span<const T> items(List* list, Arena& arena) {
    const Span<T> numbers = arena.make<T>(get(api->torch_list_size, list));
    for (int64_t i = 0; i < numbers.size(); ++i) {
      Slot slot;
      check(api->torch_list_get_item(list, i, &slot));
      numbers[i] = number_in<T>(slot);
    }
    return numbers;
  }

  const Op& op_;
  Slot* stack_;
};

bool is_empty(Ints shape) {
  return std::find(shape.begin(), shape.end(), 0) != shape.end();
}

// A tensor whose storage was freed or shrunk still has its shape.
void check_storage(const TensorSpec& spec, Tensor* tensor, DType dtype, Ints shape) {
  const int64_t* strides = get(api->aoti_torch_get_strides, tensor);
  int64_t last = get(api->aoti_torch_get_storage_offset, tensor);
  if (is_empty(shape)) return;
  for (int64_t axis = 0; axis < shape.size(); ++axis) {
    last += (shape[axis] - 1) * strides[axis];
  }
  if ((last + 1) * item_size(dtype) > get(api->aoti_torch_get_storage_size, tensor)) {
    fail({"the storage of ", spec.name, " is too small for its shape"});
  }
}

class TorchCall final : public Host {
 public:
  TorchCall(const Op& op, const Arguments& arguments, Arena& arena)
      : op_(op),
        arguments_(arguments),
        arena_(arena),
        call_(op, arguments.attrs(arena), *this, arena),
        ref_data_(arena.make<void*>(op.ref_count())),
        copies_(arena.make<Tensor*>(op.inputs.size())),
        outputs_(arena.make<Tensor*>(op.outputs.size())) {}

  ~TorchCall() {
    for (const Span<Tensor*>& tensors : {copies_, outputs_}) {
      for (Tensor* tensor : tensors) {
        if (tensor) api->aoti_torch_delete_tensor_object(tensor);
      }
    }
  }

  // The caller owns the outputs.
  Span<Slot> run() {
    for (int i = 0, ref = 0; i < op_.inputs.size(); ++i) {
      void* data = read_input(i);
      if (op_.inputs[i].is_ref()) ref_data_[ref++] = data;
    }
    call_.run(Device::kCpu);
    for (int i = 0; i < op_.inputs.size(); ++i) {
      if (op_.inputs[i].is_ref() && copies_[i]) {
        check(api->aoti_torch_copy_(arguments_.input(i), copies_[i], false),
              "write to an input");
      }
    }
    const Span<Slot> slots = arena_.make<Slot>(outputs_.size());
    for (int i = 0; i < slots.size(); ++i) {
      slots[i] = reinterpret_cast<uintptr_t>(std::exchange(outputs_[i], nullptr));
    }
    return slots;
  }

  void* allocate(int result, DType dtype, Ints shape) override {
    if (result < ref_data_.size()) return ref_data_[result];
    Tensor*& output = outputs_[result - ref_data_.size()];
    output = new_tensor(dtype, shape);
    return get(api->torch_get_mutable_data_ptr, output);
  }

  void run_tasks(int64_t count, Task task, void* job) override {
    std::pair<Task, void*> state(task, job);
    auto run_range = [](int64_t first, int64_t last, void* erased) {
      const auto [task, job] = *static_cast<decltype(state)*>(erased);
      for (int64_t i = first; i < last; ++i) task(job, i);
    };
    check(api->torch_parallel_for(0, count, 1, run_range, &state), "use its threads");
  }

 private:
  // Returns the data that the kernel gets.
  void* read_input(int i) {
    const TensorSpec& spec = op_.inputs[i];
    Tensor* tensor = arguments_.input(i);
    if (!tensor || !get(api->aoti_torch_is_defined, tensor)) return nullptr;
    if (get(api->aoti_torch_get_device_type, tensor) !=
        api->aoti_torch_device_type_cpu()) {
      fail({spec.name, " must be on the CPU"});
    }
    if (get(api->aoti_torch_get_layout, tensor) != api->aoti_torch_layout_strided()) {
      fail({spec.name, " must be a dense tensor"});
    }
    const DType dtype = dtypes.find(get(api->aoti_torch_get_dtype, tensor));
    const Ints shape(get(api->aoti_torch_get_sizes, tensor),
                     get(api->aoti_torch_get_dim, tensor));
    void* data = nullptr;
    if (dtype != DType::kOther) {  // If it is, the call says which dtypes it takes.
      check_storage(spec, tensor, dtype, shape);
      if (spec.is_ref() && !is_empty(shape)) {
        void* start = get(api->torch_get_mutable_data_ptr, tensor);
        written_.push_back({&spec, reinterpret_cast<uintptr_t>(start), item_size(dtype),
                            shape, get(api->aoti_torch_get_strides, tensor)});
        refuse_overlap(written_);
      }
      if (!get(api->aoti_torch_is_contiguous, tensor)) {
        copies_[i] = new_tensor(dtype, shape);
        check(api->aoti_torch_copy_(copies_[i], tensor, false), "copy an input");
        tensor = copies_[i];
      }
      // Asking to write would make a lazily cloned tensor copy its data.
      data = spec.is_ref()
                 ? get(api->torch_get_mutable_data_ptr, tensor)
                 : const_cast<void*>(get(api->torch_get_const_data_ptr, tensor));
    }
    call_.set_input(i, dtype, shape, data);
    return data;
  }

  Tensor* new_tensor(DType dtype, Ints shape) {
    Buffer{dtype, shape}.byte_count();  // It throws if the strides would overflow.
    const Span<int64_t> strides = arena_.make<int64_t>(shape.size(), 1);
    for (int64_t axis = shape.size() - 1; axis > 0; --axis) {
      strides[axis - 1] = strides[axis] * std::max<int64_t>(shape[axis], 1);
    }
    Tensor* tensor;
    if (api->aoti_torch_empty_strided(shape.size(), shape.data(), strides.data(),
                                      dtypes[dtype], api->aoti_torch_device_type_cpu(),
                                      0, &tensor)) {
      fail({"out of memory for a tensor of the shape ", to_text(shape)});
    }
    return tensor;
  }

  const Op& op_;
  const Arguments& arguments_;
  Arena& arena_;
  Call call_;
  Span<void*> ref_data_;
  std::vector<Footprint> written_;
  // Dense copies of the inputs that have other strides.
  Span<Tensor*> copies_;
  Span<Tensor*> outputs_;
};

void run(const Op& op, Slot* stack) {
  Arena arena;
  Span<Slot> outputs;
  try {
    const Arguments arguments(op, stack);
    outputs = TorchCall(op, arguments, arena).run();
  } catch (...) {
    // This is how the stable interface reports an error. Python sees a RuntimeError.
    throw std::runtime_error(current_error(op.name));
  }
  std::copy(outputs.begin(), outputs.end(), stack);
}

template <size_t kIndex>
struct Boxed {
  static void call(Slot* stack, uint64_t, uint64_t) { run(*kOps[kIndex], stack); }
};

void register_op(const Op& op, BoxedKernel kernel) {
  // The kernel gets every call, on any device or with no tensor at all, and judges it.
  const char* dispatch_key = "CompositeExplicitAutograd";
  // Freeing these two would remove the op.
  Library* definitions;
  Library* kernels;
  if (api->aoti_torch_library_init_fragment(op.domain, __FILE__, __LINE__,
                                            &definitions) ||
      api->aoti_torch_library_def(definitions, op.declarations.torch_schema) ||
      api->aoti_torch_library_init_impl(op.domain, dispatch_key, __FILE__, __LINE__,
                                        &kernels) ||
      api->torch_library_impl(kernels, op.declarations.torch_name, kernel,
                              kAbiVersion)) {
    fail({"it refused the op ", op.domain, "::", op.name});
  }
}

}  // namespace

// Call it once. `engine` is a loaded library that links to PyTorch.
GEN_OPS_EXPORT const char* gen_ops_register_torch(const char* engine) {
  return error_of("PyTorch", [&] {
    api.emplace(engine);
    dtypes = {{api->aoti_torch_dtype_bool(), api->aoti_torch_dtype_int8(),
               api->aoti_torch_dtype_int16(), api->aoti_torch_dtype_int32(),
               api->aoti_torch_dtype_int64(), api->aoti_torch_dtype_uint8(),
               api->aoti_torch_dtype_float16(), api->aoti_torch_dtype_bfloat16(),
               api->aoti_torch_dtype_float32(), api->aoti_torch_dtype_float64(),
               api->aoti_torch_dtype_complex64(), api->aoti_torch_dtype_complex128()}};
    for (size_t i = 0; i < kOpCount; ++i) register_op(*kOps[i], kCallbacks<Boxed>[i]);
  });
}

}  // namespace gen_ops::torch
