// A custom op library. onnxruntime checks the dtypes as it chooses a kernel.
// It has no shape functions, since one would fix the output's dtype for all four
// kernels.
#define ORT_API_MANUAL_INIT
#include <algorithm>

#include "loops.h"
#include "onnxruntime_lite_custom_op.h"

namespace {
using Ort::Custom::Tensor, Ort::Custom::TensorBase;

Ort::Status check(const TensorBase& x, const TensorBase& weight) {
  if (x.Shape().empty() || weight.Shape().size() != 1 ||
      x.Shape().back() != weight.Shape().back()) {
    return Ort::Status("x must be [..., n] and weight [n]", ORT_INVALID_ARGUMENT);
  }
  return Ort::Status(nullptr);
}

float read_eps(const OrtApi* api, const OrtKernelInfo* info) {
  float eps;
  const Ort::Status status(api->KernelInfoGetAttribute_float(info, "eps", &eps));
  return status.IsOK() ? eps : 1e-5f;
}

template <class T>
struct RmsNorm {
  RmsNorm(const OrtApi* api, const OrtKernelInfo* info) : eps(read_eps(api, info)) {}

  Ort::Status Compute(OrtKernelContext* context, const Tensor<T>& x,
                      const Tensor<T>& weight, Tensor<T>& y) {
    if (Ort::Status status = check(x, weight); !status.IsOK()) return status;
    T* out = y.Allocate(x.Shape());
    const int64_t n = weight.NumberOfElement(), grain = loops::grain(n);
    const int64_t rows = loops::row_count(x.NumberOfElement(), n);
    auto block = [&](int64_t i) {
      loops::rms_norm(x.Data(), weight.Data(), eps, out, n, i * grain,
                      std::min(rows, (i + 1) * grain));
    };
    Ort::KernelContext(context).ParallelFor(
        [](void* erased, size_t i) { (*static_cast<decltype(block)*>(erased))(i); },
        (rows + grain - 1) / grain, 0, &block);
    return Ort::Status(nullptr);
  }

  float eps;
};

template <class T>
struct RmsNormGrad {
  RmsNormGrad(const OrtApi* api, const OrtKernelInfo* info)
      : eps(read_eps(api, info)) {}

  Ort::Status Compute(const Tensor<T>& dy, const Tensor<T>& x, const Tensor<T>& weight,
                      Tensor<T>& dx, Tensor<T>& dweight) {
    if (Ort::Status status = check(x, weight); !status.IsOK()) return status;
    if (dy.Shape() != x.Shape()) {
      return Ort::Status("dy must have the shape of x", ORT_INVALID_ARGUMENT);
    }
    loops::rms_norm_grad(dy.Data(), x.Data(), weight.Data(), eps,
                         dx.Allocate(x.Shape()), dweight.Allocate(weight.Shape()),
                         weight.NumberOfElement(), x.NumberOfElement());
    return Ort::Status(nullptr);
  }

  float eps;
};

template <class T>
void add_ops(Ort::CustomOpDomain& domain) {
  static Ort::Custom::OrtLiteCustomStruct<RmsNorm<T>> op("rms_norm",
                                                         "CPUExecutionProvider");
  static Ort::Custom::OrtLiteCustomStruct<RmsNormGrad<T>> grad("rms_norm_grad",
                                                               "CPUExecutionProvider");
  domain.Add(&op);
  domain.Add(&grad);
}

Ort::CustomOpDomain make_domain() {
  Ort::CustomOpDomain domain("hand_written");
  add_ops<Ort::Float16_t>(domain);
  add_ops<Ort::BFloat16_t>(domain);
  add_ops<float>(domain);
  add_ops<double>(domain);
  return domain;
}

}  // namespace

extern "C" OrtStatus* RegisterCustomOps(OrtSessionOptions* options,
                                        const OrtApiBase* base) {
  Ort::InitApi(base->GetApi(ORT_API_VERSION));
  // Sessions keep pointers to the domain.
  static Ort::CustomOpDomain domain = make_domain();
  return Ort::GetApi().AddCustomOpDomain(options, domain);
}
