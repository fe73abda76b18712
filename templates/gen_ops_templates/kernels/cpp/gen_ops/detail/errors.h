// The texts of errors.
#pragma once

#include <initializer_list>
#include <string>

#include "gen_ops/detail/table.h"

namespace gen_ops::detail {

// Throws an error whose text is these parts.
[[noreturn]] void fail(std::initializer_list<std::string_view> parts);

[[noreturn]] void fail_for_shared_writes(const TensorSpec& a, const TensorSpec& b);

// The text of the exception that is being handled, after the name of `subject`.
std::string current_error(std::string_view subject);

std::string to_text(int64_t number);
std::string to_text(Ints numbers);
std::string to_text(Span<const Dim> shape);
std::string to_text(Span<const DType> choices);
std::string to_text(const AttrSpec& attr, const Value& value);

}  // namespace gen_ops::detail
