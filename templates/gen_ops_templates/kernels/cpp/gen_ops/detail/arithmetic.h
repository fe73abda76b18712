// The arithmetic of shape rules. It gives what Python gives, or throws.
#pragma once

#include <cmath>
#include <initializer_list>

#include "gen_ops/kernel.h"

namespace gen_ops::detail {

// What is wrong with a rule, as the end of a sentence that starts with the rule.
struct RuleFault {
  const char* reason;
};

inline void refuse_overflow(bool has_overflowed) {
  if (has_overflowed) throw RuleFault{"does not fit in 64 bits"};
}

template <class T>
void refuse_zero(T divisor) {
  if (divisor == 0) throw RuleFault{"divides by zero"};
}

inline int64_t add(int64_t a, int64_t b) {
  refuse_overflow(__builtin_add_overflow(a, b, &a));
  return a;
}
inline int64_t subtract(int64_t a, int64_t b) {
  refuse_overflow(__builtin_sub_overflow(a, b, &a));
  return a;
}
inline int64_t multiply(int64_t a, int64_t b) {
  refuse_overflow(__builtin_mul_overflow(a, b, &a));
  return a;
}
inline int64_t negate(int64_t a) { return subtract(0, a); }

inline double add(double a, double b) { return a + b; }
inline double subtract(double a, double b) { return a - b; }
inline double multiply(double a, double b) { return a * b; }
inline double negate(double a) { return -a; }

// The result has the sign of the divisor.
inline int64_t modulo(int64_t a, int64_t b) {
  refuse_zero(b);
  const int64_t rest = b == -1 ? 0 : a % b;  // The lowest int % -1 would crash.
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
inline double modulo(double a, double b) {
  refuse_zero(b);
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

inline int64_t floor_div(int64_t a, int64_t b) {
  refuse_zero(b);
  if (b == -1) return negate(a);
  return a % b != 0 && (a < 0) != (b < 0) ? a / b - 1 : a / b;
}
inline double floor_div(double a, double b) {
  refuse_zero(b);
  const double rest = std::fmod(a, b);
  const double whole = std::round((a - rest) / b);
  return rest != 0 && (rest < 0) != (b < 0) ? whole - 1 : whole;
}

inline int64_t ceil_div(int64_t a, int64_t b) {
  return add(floor_div(a, b), int64_t{modulo(a, b) != 0});
}
inline double ceil_div(double a, double b) { return -floor_div(-a, b); }

template <class T>
T minimum(T a, T b) {
  return b < a ? b : a;
}
template <class T>
T maximum(T a, T b) {
  return b > a ? b : a;
}

// A negative index counts from the end.
template <class T>
T item(Span<const T> list, int64_t index) {
  if (index < -list.size() || index >= list.size()) {
    throw RuleFault{"needs a longer list"};
  }
  return list[index < 0 ? index + list.size() : index];
}

// Python compares an int with a float without rounding the int.
inline long double exactly(int64_t value) { return static_cast<long double>(value); }

template <class T>
bool is_among(T value, std::initializer_list<T> allowed) {
  for (const T& each : allowed) {
    if (value == each) return true;
    // TensorFlow and ONNX round a float attr to 32 bits.
    if constexpr (std::is_same_v<T, double>) {
      if (value == static_cast<float>(each)) return true;
    }
  }
  return false;
}

template <class T>
bool is_among(Span<const T> values, std::initializer_list<T> allowed) {
  for (const T& value : values) {
    if (!is_among(value, allowed)) return false;
  }
  return true;
}

}  // namespace gen_ops::detail
