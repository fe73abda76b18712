// Whether two declarations of a C interface can stand for one another.
#pragma once

#include <cstddef>
#include <type_traits>

template <class A, class B>
struct SameAbi;

template <class A, class B>
constexpr bool same_abi() {
  using X = std::remove_cv_t<A>;
  using Y = std::remove_cv_t<B>;
  if constexpr (std::is_pointer_v<X> && std::is_pointer_v<Y>) {
    using P = std::remove_pointer_t<X>;
    using Q = std::remove_pointer_t<Y>;
    // What is only handed on may be declared as void, or as a struct of our own.
    if constexpr (std::is_void_v<P> || (std::is_class_v<P> && std::is_class_v<Q>)) {
      return true;
    } else {
      return same_abi<P, Q>();
    }
  } else if constexpr (std::is_function_v<X> && std::is_function_v<Y>) {
    return SameAbi<X, Y>::value;
  } else if constexpr (std::is_enum_v<Y>) {
    return std::is_integral_v<X> && sizeof(X) == sizeof(Y);
  } else if constexpr (std::is_class_v<X> && std::is_class_v<Y>) {
    return sizeof(X) == sizeof(Y);
  } else {
    return std::is_same_v<X, Y>;
  }
}

template <class R, class... As, class S, class... Bs, bool kNoexcept>
struct SameAbi<R(As...), S(Bs...) noexcept(kNoexcept)> {
  static constexpr bool value = same_abi<R, S>() && (same_abi<As, Bs>() && ...);
};

#define SAME_TYPE(ours, theirs) \
  static_assert(same_abi<decltype(ours), decltype(theirs)>())
#define SAME_FIELD(Ours, ours, Theirs, theirs)                     \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs)); \
  SAME_TYPE(Ours::ours, Theirs::theirs)
