// Lets the generated table find out whether a kernel has the right parameters, so that
// a wrong one gives one short error.
#pragma once

#include "gen_ops/kernel.h"

namespace gen_ops::detail {

// The table declares an overload with this parameter for each kernel, so that the name
// exists even if the kernel does not.
struct NoKernel;

// Converts to T alone. A `float` or `int` parameter would lose digits in silence.
template <class T>
struct Exactly {
  template <class U, class = std::enable_if_t<std::is_same_v<std::remove_cv_t<U>, T>>>
  operator U&() const;
};

template <class Result>
struct IsVoid : std::is_void<typename Result::type> {};

// A kernel must return nothing, since nobody would look at a status.
template <class Kernel, class... Parameters>
constexpr bool kAccepts = std::conjunction_v<
    std::is_invocable<Kernel, Context&, Exactly<Parameters>...>,
    IsVoid<std::invoke_result<Kernel, Context&, Exactly<Parameters>...>>>;

template <class Kernel, class... Parameters>
void invoke([[maybe_unused]] Context& context,
            [[maybe_unused]] Parameters... arguments) {
  if constexpr (kAccepts<Kernel, Parameters...>) Kernel()(context, arguments...);
}

}  // namespace gen_ops::detail
