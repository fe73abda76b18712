// Two custom ops. `tf.load_op_library` cannot load them: an attr is named `lambda`.

#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

REGISTER_OP("SoftShrink")
    .Input("in: T")
    .Output("out: T")
    .Attr("T: {float, double}")
    .Attr("lambda: float = 0.2")
    .Attr("mode: {'soft', 'hard'} = 'soft'")
    .SetShapeFn(shape_inference::UnchangedShape)
    .Doc(R"doc(
Shrinks values towards zero.

Values within `lambda` of zero become zero.

in: The values.
out: A tensor shaped like `in`.
lambda: The threshold.
mode: Whether the other values also move towards zero.
)doc");

template <typename T>
class SoftShrinkOp : public OpKernel {
 public:
  explicit SoftShrinkOp(OpKernelConstruction* context) : OpKernel(context) {
    std::string mode;
    OP_REQUIRES_OK(context, context->GetAttr("lambda", &threshold_));
    OP_REQUIRES_OK(context, context->GetAttr("mode", &mode));
    shift_ = mode == "soft" ? threshold_ : 0;
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    Tensor* output;
    OP_REQUIRES_OK(context, context->allocate_output(0, input.shape(), &output));
    for (int64_t i = 0; i < input.NumElements(); ++i) {
      const T x = input.flat<T>()(i);
      const T shrunk = x - std::copysign(static_cast<T>(shift_), x);
      output->flat<T>()(i) = std::abs(x) <= threshold_ ? 0 : shrunk;
    }
  }

 private:
  float threshold_, shift_;
};

REGISTER_KERNEL_BUILDER(Name("SoftShrink").Device(DEVICE_CPU).TypeConstraint<float>("T"),
                        SoftShrinkOp<float>);
REGISTER_KERNEL_BUILDER(Name("SoftShrink").Device(DEVICE_CPU).TypeConstraint<double>("T"),
                        SoftShrinkOp<double>);

REGISTER_OP("Lab>Span")
    .Input("values: N * float")
    .Output("low: float")
    .Output("high: float")
    .Output("count: int64")
    .Attr("N: int >= 1")
    .SetShapeFn([](shape_inference::InferenceContext* context) {
      for (int i = 0; i < 3; ++i) context->set_output(i, context->Scalar());
      return absl::OkStatus();
    })
    .Doc(R"doc(
Finds the range of the elements of several tensors.

values: Tensors of any shapes.
low: The smallest element.
high: The largest element.
count: How many elements there are.
)doc");

class SpanOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    float low = INFINITY, high = -INFINITY;
    int64_t count = 0;
    for (int i = 0; i < context->num_inputs(); ++i) {
      const auto values = context->input(i).flat<float>();
      for (int64_t j = 0; j < values.size(); ++j, ++count) {
        low = std::min(low, values(j));
        high = std::max(high, values(j));
      }
    }
    context->set_output(0, Tensor(low));
    context->set_output(1, Tensor(high));
    context->set_output(2, Tensor(count));
  }
};

REGISTER_KERNEL_BUILDER(Name("Lab>Span").Device(DEVICE_CPU), SpanOp);
