// Four ops: two overloads, one that mutates, and one with an argument called `from`.

#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include <tuple>

namespace {

at::Tensor amplify(const at::Tensor& x, double gain) { return x.mul(gain); }

at::Tensor amplify_each(const at::Tensor& x, const at::Tensor& gain) {
  return x.mul(gain);
}

void mute(at::Tensor& x, int64_t from, std::optional<int64_t> to) {
  x.slice(-1, from, to).zero_();
}

std::tuple<at::Tensor, at::Tensor> span(const at::Tensor& x) {
  return {x.min(), x.max()};
}

}  // namespace

TORCH_LIBRARY(signals, m) {
  m.def("amplify(Tensor x, float gain=2.0) -> Tensor");
  m.def("amplify.Tensor(Tensor x, Tensor gain) -> Tensor");
  m.def("mute(Tensor(a!) x, int from, int? to=None) -> ()");
  m.def("span(Tensor x) -> (Tensor low, Tensor high)");
}

// These kernels call other ops, so PyTorch derives their gradients and shapes.
TORCH_LIBRARY_IMPL(signals, CompositeImplicitAutograd, m) {
  m.impl("amplify", amplify);
  m.impl("amplify.Tensor", amplify_each);
  m.impl("mute", mute);
  m.impl("span", span);
}
