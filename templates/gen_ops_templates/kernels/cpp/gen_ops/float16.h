// The two 16-bit floats. They only store numbers: compute in `Wide<T>`.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace gen_ops {
namespace detail {

template <class To, class From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Shifts right, and rounds to the nearest number. A tie goes to the even one.
template <class Bits>
Bits shift_rounding(Bits bits, int shift) {
  const Bits almost_half = (Bits{1} << (shift - 1)) - 1;
  return (bits + almost_half + ((bits >> shift) & 1)) >> shift;
}

}  // namespace detail

// A sign, `kExponentBits` of exponent, and a fraction in the other bits.
template <int kExponentBits>
class Float16 {
 public:
  static constexpr int kFractionBits = 15 - kExponentBits;
  static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr uint16_t kSign = 0x8000;
  static constexpr uint16_t kInfinity = ((1 << kExponentBits) - 1) << kFractionBits;
  static constexpr uint16_t kNaN = kInfinity | (1 << (kFractionBits - 1));

  Float16() = default;
  explicit Float16(float value) : bits_(rounded<uint32_t>(value)) {}
  template <class T, class = std::enable_if_t<std::is_convertible_v<T, double>>>
  explicit Float16(T value) : bits_(rounded<uint64_t>(static_cast<double>(value))) {}

  static constexpr Float16 from_bits(uint16_t bits) { return {bits, nullptr}; }
  constexpr uint16_t bits() const { return bits_; }

  operator float() const {
    const uint32_t sign = static_cast<uint32_t>(bits_ & kSign) << 16;
    const uint32_t magnitude = bits_ & (kSign - 1);
    uint32_t wide = magnitude << (23 - kFractionBits);
    if constexpr (kExponentBits < 8) {
      if (magnitude >= kInfinity) {
        wide |= 0xFFu << 23;
      } else if (magnitude >> kFractionBits) {
        wide += (127 - kBias) << 23;
      } else {
        constexpr float kSmallest = 1.0f / (1 << (kBias - 1 + kFractionBits));
        wide = detail::bit_cast<uint32_t>(static_cast<float>(magnitude) * kSmallest);
      }
    }
    return detail::bit_cast<float>(sign | wide);
  }

 private:
  constexpr Float16(uint16_t bits, std::nullptr_t) : bits_(bits) {}

  template <class Bits, class Real>
  static uint16_t rounded(Real value) {
    constexpr int kWideFraction = std::numeric_limits<Real>::digits - 1;
    constexpr int kWideBias = std::numeric_limits<Real>::max_exponent - 1;
    constexpr int kDropped = kWideFraction - kFractionBits;
    constexpr Bits kOne = Bits{1} << kWideFraction;

    const uint16_t sign = std::signbit(value) ? kSign : 0;
    if (std::isnan(value)) return sign | kNaN;
    const Bits wide = detail::bit_cast<Bits>(std::fabs(value));
    const int exponent = static_cast<int>(wide >> kWideFraction) - kWideBias + kBias;
    Bits narrow = 0;
    if (exponent > 0 || kWideBias == kBias) {
      const Bits rebased = wide - static_cast<Bits>(kWideBias - kBias) * kOne;
      narrow = detail::shift_rounding(rebased, kDropped);
    } else if (exponent >= -kFractionBits) {  // It becomes subnormal.
      narrow = detail::shift_rounding(kOne + wide % kOne, kDropped + 1 - exponent);
    }
    return sign | static_cast<uint16_t>(narrow < kInfinity ? narrow : kInfinity);
  }

  uint16_t bits_;
};

using half = Float16<5>;
using bfloat16 = Float16<8>;

}  // namespace gen_ops

// Without this, `numeric_limits<T>::lowest()` would compile and give zero.
template <int kExponentBits>
class std::numeric_limits<gen_ops::Float16<kExponentBits>> {
  using T = gen_ops::Float16<kExponentBits>;

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int digits = T::kFractionBits + 1;

  static constexpr T min() { return T::from_bits(1 << T::kFractionBits); }
  static constexpr T max() { return T::from_bits(T::kInfinity - 1); }
  static constexpr T lowest() { return T::from_bits(T::kSign | (T::kInfinity - 1)); }
  static constexpr T infinity() { return T::from_bits(T::kInfinity); }
  static constexpr T quiet_NaN() { return T::from_bits(T::kNaN); }
  static constexpr T epsilon() {
    return T::from_bits((T::kBias - T::kFractionBits) << T::kFractionBits);
  }
};
