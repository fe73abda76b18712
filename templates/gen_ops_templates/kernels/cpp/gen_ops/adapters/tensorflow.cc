// Makes each op of the table a TensorFlow op. TensorFlow has no optional inputs, so
// each is a list of at most one tensor. The Python package adds the gradients.
#include <memory>

#include "gen_ops/adapters/tensorflow_api.h"
#include "gen_ops/detail/call.h"

namespace gen_ops::tensorflow {
namespace {

using namespace detail;

std::optional<Api> api;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<Status> new_status() { return {api->TF_NewStatus(), api->TF_DeleteStatus}; }

Owned<ShapeHandle> owned(ShapeHandle* shape) {
  return {shape, api->TF_DeleteShapeHandle};
}

void check(const Status* status) {
  if (api->TF_GetCode(status) != kOk) fail({api->TF_Message(status)});
}

void report_error(const Op& op, Status* status) {
  api->TF_SetStatus(status, kInvalidArgument, current_error(op.name).c_str());
}

// TensorFlow would abort the process on more.
void check_rank(Ints shape) {
  constexpr int kMaxRank = 253;
  if (shape.size() > kMaxRank) fail({"a result would have too many dimensions"});
}

// What TensorFlow keeps for one node.
class Kernel {
 public:
  Kernel(const Op& op, Construction* node)
      : op(op),
        attrs(arena_.make<Value>(op.attrs.size())),
        is_present(arena_.make(op.inputs.size(), true)) {
    const Owned<Status> status = new_status();
    for (int i = 0; i < attrs.size(); ++i) {
      attrs[i] = read_attr(op.attrs[i], node, status.get());
      check(status.get());
    }
    for (int i = 0, optional = 0; i < is_present.size(); ++i) {
      if (!op.inputs[i].is_optional()) continue;
      const char* attr = op.declarations.tensorflow_counts[optional++];
      int64_t count = 0;
      api->TF_OpKernelConstruction_GetAttrInt64(node, attr, &count, status.get());
      check(status.get());
      if (count > 1) fail({op.inputs[i].name, " must be a list of at most one tensor"});
      is_present[i] = count == 1;
    }
  }

 private:
  Value read_attr(const AttrSpec& spec, Construction* node, Status* status) {
    const char* name = spec.name;
    int32_t items = 0;
    int32_t bytes = 0;
    api->TF_OpKernelConstruction_GetAttrSize(node, name, &items, &bytes, status);
    check(status);
    items = std::max(items, 0);
    Value value;
    switch (spec.kind) {
      case AttrSpec::kInt:
        api->TF_OpKernelConstruction_GetAttrInt64(node, name, &value.integer, status);
        break;
      case AttrSpec::kFloat: {
        float real = 0;
        api->TF_OpKernelConstruction_GetAttrFloat(node, name, &real, status);
        value.real = real;
        break;
      }
      case AttrSpec::kBool: {
        unsigned char flag = 0;
        api->TF_OpKernelConstruction_GetAttrBool(node, name, &flag, status);
        value.integer = flag != 0;
        break;
      }
      case AttrSpec::kType: {
        int dtype = 0;
        api->TF_OpKernelConstruction_GetAttrType(node, name, &dtype, status);
        value.integer = static_cast<int>(kDTypes.find(dtype));
        break;
      }
      case AttrSpec::kString: {
        const Span<char> text = arena_.make<char>(std::max(bytes, 0));
        api->TF_OpKernelConstruction_GetAttrString(node, name, text.data(), text.size(),
                                                   status);
        value.text = {text.data(), static_cast<size_t>(text.size())};
        break;
      }
      case AttrSpec::kInts: {
        const Span<int64_t> ints = arena_.make<int64_t>(items);
        api->TF_OpKernelConstruction_GetAttrInt64List(node, name, ints.data(), items,
                                                      status);
        value.ints = ints;
        break;
      }
      case AttrSpec::kFloats: {
        const Span<float> floats = arena_.make<float>(items);
        api->TF_OpKernelConstruction_GetAttrFloatList(node, name, floats.data(), items,
                                                      status);
        value.floats = arena_.copy<double>(floats.data(), items);
        break;
      }
    }
    return value;
  }

  Arena arena_;

 public:
  const Op& op;
  const Span<Value> attrs;
  const Span<bool> is_present;
};

class TensorFlowCall final : public Host {
 public:
  TensorFlowCall(const Kernel& kernel, KernelContext* context, Status* status)
      : kernel_(kernel), context_(context), status_(status) {}

  void run() {
    Call call(kernel_.op, kernel_.attrs, *this, arena_);
    for (int i = 0, next = 0; i < kernel_.is_present.size(); ++i) {
      if (!kernel_.is_present[i]) continue;
      Tensor* tensor = nullptr;
      api->TF_GetInput(context_, next++, &tensor, status_);
      // This is only a handle. The context keeps the data until the call ends.
      const Owned<Tensor> handle(tensor, api->TF_DeleteTensor);
      check(status_);
      const Span<int64_t> shape = arena_.make<int64_t>(api->TF_NumDims(tensor));
      for (int axis = 0; axis < shape.size(); ++axis) {
        shape[axis] = api->TF_Dim(tensor, axis);
      }
      call.set_input(i, kDTypes.find(api->TF_TensorType(tensor)), shape,
                     api->TF_TensorData(tensor));
    }
    call.run(Device::kCpu);
  }

  void* allocate(int result, DType dtype, Ints shape) override {
    check_rank(shape);
    const Owned<Tensor> handle(
        api->TF_AllocateOutput(context_, result, kDTypes[dtype], shape.data(),
                               static_cast<int>(shape.size()),
                               Buffer{dtype, shape}.byte_count(), status_),
        api->TF_DeleteTensor);
    check(status_);
    return api->TF_TensorData(handle.get());
  }

 private:
  const Kernel& kernel_;
  KernelContext* context_;
  Status* status_;
  Arena arena_;
};

void* create_kernel(const Op& op, Construction* node) {
  try {
    return new Kernel(op, node);
  } catch (...) {
    const Owned<Status> status = new_status();
    report_error(op, status.get());
    api->TF_OpKernelConstruction_Failure(node, status.get());
    return nullptr;
  }
}

void compute(void* erased, KernelContext* context) {
  const Kernel& kernel = *static_cast<const Kernel*>(erased);
  const Owned<Status> status = new_status();
  try {
    TensorFlowCall(kernel, context, status.get()).run();
  } catch (...) {
    report_error(kernel.op, status.get());
    api->TF_OpKernelContext_Failure(context, status.get());
  }
}

void destroy_kernel(void* kernel) { delete static_cast<Kernel*>(kernel); }

Shape input_shape(Inference* node, int input, Status* status, Arena& arena) {
  const Owned<ShapeHandle> shape = owned(api->TF_NewShapeHandle());
  const Owned<DimHandle> dim(api->TF_NewDimensionHandle(),
                             api->TF_DeleteDimensionHandle);
  api->TF_ShapeInferenceContextGetInput(node, input, shape.get(), status);
  check(status);
  if (!api->TF_ShapeInferenceContextRankKnown(node, shape.get())) return std::nullopt;
  const Span<int64_t> sizes =
      arena.make<int64_t>(api->TF_ShapeInferenceContextRank(node, shape.get()));
  for (int64_t axis = 0; axis < sizes.size(); ++axis) {
    api->TF_ShapeInferenceContextDim(node, shape.get(), axis, dim.get());
    sizes[axis] = api->TF_DimensionHandleValue(dim.get());
  }
  return Ints(sizes);
}

// The C interface can make a shape only by joining vectors.
void set_result_shape(Inference* node, int result, Ints shape, Status* status) {
  const Owned<ShapeHandle> whole = owned(api->TF_ShapeInferenceContextScalar(node));
  for (int64_t size : shape) {
    const Owned<ShapeHandle> one =
        owned(api->TF_ShapeInferenceContextVectorFromSize(node, size));
    api->TF_ShapeInferenceContextConcatenateShapes(node, whole.get(), one.get(),
                                                   whole.get(), status);
    check(status);
  }
  api->TF_ShapeInferenceContextSetOutput(node, result, whole.get(), status);
  check(status);
}

// A shape function cannot read attrs, so the Python package adds what depends on them.
void infer_shapes(const Op& op, Inference* node, Status* status) {
  api->TF_ShapeInferenceContextSetUnknownShape(node, status);
  const int64_t absent =
      op.inputs.size() - api->TF_ShapeInferenceContextNumInputs(node);
  // Only attrs could tell which of several optional inputs are there.
  if (absent != 0 && absent != op.declarations.tensorflow_counts.size()) return;

  Arena arena;
  const Span<Shape> inputs = arena.make<Shape>(op.inputs.size());
  for (int i = 0, next = 0; i < inputs.size(); ++i) {
    if (absent == 0 || !op.inputs[i].is_optional()) {
      inputs[i] = input_shape(node, next++, status, arena);
    }
  }
  Shapes shapes(op, inputs, {}, arena);
  shapes.check();
  int result = 0;
  auto set_next = [&](Shape shape) {
    if (shape) {
      check_rank(*shape);
      Buffer{DType::kBool, shape}.byte_count();  // It would also abort on an overflow.
      set_result_shape(node, result, *shape, status);
    }
    ++result;
  };
  for (int i = 0; i < inputs.size(); ++i) {
    if (op.inputs[i].is_ref()) set_next(inputs[i]);
  }
  for (int i = 0; i < op.outputs.size(); ++i)
    set_next(shapes.of_output(i, kUnknownSize));
}

template <size_t kIndex>
struct Create {
  static void* call(Construction* node) { return create_kernel(*kOps[kIndex], node); }
};

template <size_t kIndex>
struct InferShapes {
  static void call(Inference* node, Status* status) {
    try {
      infer_shapes(*kOps[kIndex], node, status);
    } catch (...) {
      report_error(*kOps[kIndex], status);
    }
  }
};

void register_op(size_t index) {
  const Declarations& texts = kOps[index]->declarations;
  const char* name = texts.tensorflow_name;
  const Owned<Status> status = new_status();
  OpBuilder* op = api->TF_NewOpDefinitionBuilder(name);
  for (const char* text : texts.tensorflow_inputs)
    api->TF_OpDefinitionBuilderAddInput(op, text);
  for (const char* text : texts.tensorflow_outputs)
    api->TF_OpDefinitionBuilderAddOutput(op, text);
  for (const char* text : texts.tensorflow_attrs)
    api->TF_OpDefinitionBuilderAddAttr(op, text);
  api->TF_OpDefinitionBuilderSetShapeInferenceFunction(op,
                                                       kCallbacks<InferShapes>[index]);
  api->TF_RegisterOpDefinition(op, status.get());
  check(status.get());
  KernelBuilder* kernel = api->TF_NewKernelBuilder(
      name, "CPU", kCallbacks<Create>[index], compute, destroy_kernel);
  api->TF_RegisterKernelBuilder(name, kernel, status.get());
  check(status.get());
}

}  // namespace

// Call it once, and only if TensorFlow has no op of these names, or it will abort.
// `engine` is a loaded library that links to TensorFlow.
GEN_OPS_EXPORT const char* gen_ops_register_tensorflow(const char* engine) {
  return error_of("TensorFlow", [&] {
    api.emplace(engine);
    for (size_t i = 0; i < kOpCount; ++i) register_op(i);
  });
}

}  // namespace gen_ops::tensorflow
