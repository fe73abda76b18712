// An ATen op. It avoids torch/extension.h, which takes far longer to compile.
#include <ATen/Dispatch.h>
#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include "loops.h"

namespace {

void check(const at::Tensor& x, const at::Tensor& weight) {
  TORCH_CHECK(x.dim() >= 1 && weight.dim() == 1 && x.size(-1) == weight.size(0),
              "x must be [..., n] and weight [n], not ", x.sizes(), " and ",
              weight.sizes());
  TORCH_CHECK(weight.dtype() == x.dtype(), "weight must have the dtype of x");
}

at::Tensor rms_norm(const at::Tensor& x, const at::Tensor& weight, double eps) {
  check(x, weight);
  const at::Tensor dense_x = x.contiguous(), dense_weight = weight.contiguous();
  at::Tensor y = at::empty(x.sizes(), x.options());
  const int64_t n = weight.numel(), rows = loops::row_count(x.numel(), n);
  AT_DISPATCH_FLOATING_TYPES_AND2(
      at::kHalf, at::kBFloat16, x.scalar_type(), "rms_norm", [&] {
        at::parallel_for(0, rows, loops::grain(n), [&](int64_t first, int64_t last) {
          loops::rms_norm(dense_x.const_data_ptr<scalar_t>(),
                          dense_weight.const_data_ptr<scalar_t>(), eps,
                          y.mutable_data_ptr<scalar_t>(), n, first, last);
        });
      });
  return y;
}

std::tuple<at::Tensor, at::Tensor> rms_norm_grad(const at::Tensor& dy,
                                                 const at::Tensor& x,
                                                 const at::Tensor& weight, double eps) {
  check(x, weight);
  TORCH_CHECK(dy.sizes() == x.sizes() && dy.dtype() == x.dtype(),
              "dy must have the shape and dtype of x");
  at::Tensor dx = at::empty(x.sizes(), x.options());
  at::Tensor dweight = at::empty(weight.sizes(), weight.options());
  AT_DISPATCH_FLOATING_TYPES_AND2(
      at::kHalf, at::kBFloat16, x.scalar_type(), "rms_norm_grad", [&] {
        loops::rms_norm_grad(dy.contiguous().const_data_ptr<scalar_t>(),
                             x.contiguous().const_data_ptr<scalar_t>(),
                             weight.contiguous().const_data_ptr<scalar_t>(), eps,
                             dx.mutable_data_ptr<scalar_t>(),
                             dweight.mutable_data_ptr<scalar_t>(), weight.numel(),
                             x.numel());
      });
  return {dx, dweight};
}

}  // namespace

TORCH_LIBRARY(hand_written, m) {
  m.def("rms_norm(Tensor x, Tensor weight, float eps) -> Tensor");
  m.def(
      "rms_norm_grad(Tensor dy, Tensor x, Tensor weight, float eps) -> (Tensor, "
      "Tensor)");
}

TORCH_LIBRARY_IMPL(hand_written, CPU, m) {
  m.impl("rms_norm", &rms_norm);
  m.impl("rms_norm_grad", &rms_norm_grad);
}
