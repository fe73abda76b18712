// Ops on TensorFlow's C++ API, which checks the dtypes itself.
#include "loops.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/shape_inference.h"
#include "tensorflow/core/util/work_sharder.h"

namespace {
using namespace tensorflow;
using shape_inference::InferenceContext, shape_inference::ShapeHandle;

// Gives the first output the shape of `x`, once that is known to fit `weight`.
absl::Status infer(InferenceContext* c, ShapeHandle x, ShapeHandle weight) {
  shape_inference::DimensionHandle n;
  TF_RETURN_IF_ERROR(c->WithRankAtLeast(x, 1, &x));
  TF_RETURN_IF_ERROR(c->WithRank(weight, 1, &weight));
  TF_RETURN_IF_ERROR(c->Merge(c->Dim(x, -1), c->Dim(weight, 0), &n));
  c->set_output(0, x);
  return absl::OkStatus();
}

REGISTER_OP("HandWrittenRmsNorm")
    .Input("x: T")
    .Input("weight: T")
    .Output("y: T")
    .Attr("T: {half, bfloat16, float, double}")
    .Attr("eps: float = 1e-5")
    .SetShapeFn([](InferenceContext* c) { return infer(c, c->input(0), c->input(1)); });

REGISTER_OP("HandWrittenRmsNormGrad")
    .Input("dy: T")
    .Input("x: T")
    .Input("weight: T")
    .Output("dx: T")
    .Output("dweight: T")
    .Attr("T: {half, bfloat16, float, double}")
    .Attr("eps: float")
    .SetShapeFn([](InferenceContext* c) {
      ShapeHandle x;
      TF_RETURN_IF_ERROR(c->Merge(c->input(0), c->input(1), &x));
      c->set_output(1, c->input(2));
      return infer(c, x, c->input(2));
    });

// An eager call runs no shape function.
absl::Status check(const Tensor& x, const Tensor& weight) {
  if (x.dims() < 1 || weight.dims() != 1 ||
      x.dim_size(x.dims() - 1) != weight.dim_size(0)) {
    return absl::InvalidArgumentError("x must be [..., n] and weight [n]");
  }
  return absl::OkStatus();
}

class KernelWithEps : public OpKernel {
 public:
  explicit KernelWithEps(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("eps", &eps_));
  }

 protected:
  float eps_;
};

template <class T>
class RmsNorm : public KernelWithEps {
 public:
  using KernelWithEps::KernelWithEps;

  void Compute(OpKernelContext* context) override {
    const Tensor &x = context->input(0), &weight = context->input(1);
    OP_REQUIRES_OK(context, check(x, weight));
    Tensor* y;
    OP_REQUIRES_OK(context, context->allocate_output(0, x.shape(), &y));
    const int64_t n = weight.NumElements(), rows = loops::row_count(x.NumElements(), n);
    const auto* pool = context->device()->tensorflow_cpu_worker_threads();
    Shard(pool->num_threads, pool->workers, rows, n, [&](int64_t first, int64_t last) {
      loops::rms_norm(x.flat<T>().data(), weight.flat<T>().data(), eps_,
                      y->flat<T>().data(), n, first, last);
    });
  }
};

template <class T>
class RmsNormGrad : public KernelWithEps {
 public:
  using KernelWithEps::KernelWithEps;

  void Compute(OpKernelContext* context) override {
    const Tensor &dy = context->input(0), &x = context->input(1),
                 &weight = context->input(2);
    OP_REQUIRES_OK(context, check(x, weight));
    OP_REQUIRES(context, dy.shape() == x.shape(),
                absl::InvalidArgumentError("dy must have the shape of x"));
    Tensor *dx, *dweight;
    OP_REQUIRES_OK(context, context->allocate_output(0, x.shape(), &dx));
    OP_REQUIRES_OK(context, context->allocate_output(1, weight.shape(), &dweight));
    loops::rms_norm_grad(dy.flat<T>().data(), x.flat<T>().data(),
                         weight.flat<T>().data(), eps_, dx->flat<T>().data(),
                         dweight->flat<T>().data(), weight.NumElements(),
                         x.NumElements());
  }
};

#define REGISTER(T)                                                             \
  REGISTER_KERNEL_BUILDER(                                                      \
      Name("HandWrittenRmsNorm").Device(DEVICE_CPU).TypeConstraint<T>("T"),     \
      RmsNorm<T>);                                                              \
  REGISTER_KERNEL_BUILDER(                                                      \
      Name("HandWrittenRmsNormGrad").Device(DEVICE_CPU).TypeConstraint<T>("T"), \
      RmsNormGrad<T>)

REGISTER(Eigen::half);
REGISTER(bfloat16);
REGISTER(float);
REGISTER(double);

}  // namespace
