// XLA FFI handlers. Like those in JAX's guide, they run on the calling thread.
#include <cstring>

#include "loops.h"
#include "xla/ffi/api/ffi.h"

namespace ffi = xla::ffi;

namespace {

// Neither jaxlib's headers nor C++17 have this type.
struct BFloat16 {
  explicit BFloat16(float value) {
    uint32_t wide;
    std::memcpy(&wide, &value, sizeof wide);
    bits = std::isnan(value) ? 0x7FC0 : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
  }
  explicit operator float() const {
    const uint32_t wide = uint32_t{bits} << 16;
    float value;
    std::memcpy(&value, &wide, sizeof value);
    return value;
  }
  uint16_t bits;
};

template <class T>
T* data(const ffi::AnyBuffer& buffer) {
  return static_cast<T*>(buffer.untyped_data());
}

// Checks the inputs, and calls `body` with a value of their type.
template <class Body>
ffi::Error dispatch(const ffi::AnyBuffer& x, const ffi::AnyBuffer& weight, Body body) {
  if (x.dimensions().size() < 1 || weight.dimensions().size() != 1 ||
      x.dimensions().back() != weight.dimensions().back()) {
    return ffi::Error::InvalidArgument("x must be [..., n] and weight [n]");
  }
  if (weight.element_type() != x.element_type()) {
    return ffi::Error::InvalidArgument("weight must have the dtype of x");
  }
  switch (x.element_type()) {
    case ffi::F16:
      return body(_Float16(0));
    case ffi::BF16:
      return body(BFloat16(0));
    case ffi::F32:
      return body(float(0));
    case ffi::F64:
      return body(double(0));
    default:
      return ffi::Error::InvalidArgument("x must have a floating dtype");
  }
}

ffi::Error rms_norm(ffi::AnyBuffer x, ffi::AnyBuffer weight, double eps,
                    ffi::Result<ffi::AnyBuffer> y) {
  return dispatch(x, weight, [&](auto zero) {
    using T = decltype(zero);
    const int64_t n = weight.element_count();
    loops::rms_norm(data<T>(x), data<T>(weight), eps, data<T>(*y), n, 0,
                    loops::row_count(x.element_count(), n));
    return ffi::Error::Success();
  });
}

ffi::Error rms_norm_grad(ffi::AnyBuffer dy, ffi::AnyBuffer x, ffi::AnyBuffer weight,
                         double eps, ffi::Result<ffi::AnyBuffer> dx,
                         ffi::Result<ffi::AnyBuffer> dweight) {
  if (!(dy.dimensions() == x.dimensions()) || dy.element_type() != x.element_type()) {
    return ffi::Error::InvalidArgument("dy must have the shape and dtype of x");
  }
  return dispatch(x, weight, [&](auto zero) {
    using T = decltype(zero);
    loops::rms_norm_grad(data<T>(dy), data<T>(x), data<T>(weight), eps, data<T>(*dx),
                         data<T>(*dweight), weight.element_count(), x.element_count());
    return ffi::Error::Success();
  });
}

}  // namespace

XLA_FFI_DEFINE_HANDLER_SYMBOL(RmsNorm, rms_norm,
                              ffi::Ffi::Bind()
                                  .Arg<ffi::AnyBuffer>()
                                  .Arg<ffi::AnyBuffer>()
                                  .Attr<double>("eps")
                                  .Ret<ffi::AnyBuffer>());

XLA_FFI_DEFINE_HANDLER_SYMBOL(RmsNormGrad, rms_norm_grad,
                              ffi::Ffi::Bind()
                                  .Arg<ffi::AnyBuffer>()
                                  .Arg<ffi::AnyBuffer>()
                                  .Arg<ffi::AnyBuffer>()
                                  .Attr<double>("eps")
                                  .Ret<ffi::AnyBuffer>()
                                  .Ret<ffi::AnyBuffer>());
