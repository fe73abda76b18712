// The texts of errors.
#pragma once

#include <initializer_list>
#include <string>

#include "gen_ops/detail/table.h"

namespace gen_ops::detail {

// Throws an error whose text is these parts. `cold` keeps such code off a call's path.
[[noreturn, gnu::cold]] void fail(std::initializer_list<std::string_view> parts);

[[noreturn, gnu::cold]] void fail_for_shared_writes(const TensorSpec& a,
                                                    const TensorSpec& b);

// The text of the exception that is being handled, after the name of `subject`.
[[gnu::cold]] std::string current_error(std::string_view subject);

[[gnu::cold]] std::string to_text(int64_t number);
[[gnu::cold]] std::string to_text(Ints numbers);
[[gnu::cold]] std::string to_text(Span<const Dim> shape);
[[gnu::cold]] std::string to_text(Span<const DType> choices);
[[gnu::cold]] std::string to_text(const AttrSpec& attr, const Value& value);

}  // namespace gen_ops::detail
