#include "gen_ops/detail/errors.h"

#include <cstdio>
#include <new>

#include "gen_ops/detail/dtypes.h"

namespace gen_ops::detail {
namespace {

template <class T, class ToText>
std::string joined(Span<const T> items, ToText text_of) {
  std::string text;
  for (const T& item : items) {
    if (&item != items.begin()) text += ", ";
    text += text_of(item);
  }
  return text;
}

std::string real_to_text(double number) {
  char text[32];
  std::snprintf(text, sizeof text, "%g", number);
  return text;
}

}  // namespace

void fail(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (std::string_view part : parts) text += part;
  throw std::invalid_argument(text);
}

void fail_for_shared_writes(const TensorSpec& a, const TensorSpec& b) {
  fail({"it writes to ", a.name, " and ", b.name, ", so they must not share memory"});
}

std::string current_error(std::string_view subject) {
  const std::string start = std::string(subject) + ": ";
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return start + "out of memory";
  } catch (const std::exception& error) {
    return start + error.what();
  } catch (const std::string& text) {
    return start + text;
  } catch (const char* text) {
    return start + text;
  } catch (...) {
    return start + "the kernel threw something that is not a std::exception";
  }
}

std::string to_text(int64_t number) { return std::to_string(number); }

std::string to_text(Ints numbers) {
  return "[" + joined(numbers, [](int64_t number) { return to_text(number); }) + "]";
}

std::string to_text(Span<const Dim> shape) {
  return "[" + joined(shape, [](const Dim& dim) { return dim.text; }) + "]";
}

std::string to_text(Span<const DType> choices) {
  return (choices.size() > 1 ? "one of " : "") + joined(choices, name_of);
}

std::string to_text(const AttrSpec& attr, const Value& value) {
  switch (attr.kind) {
    case AttrSpec::kInt:
      return to_text(value.integer);
    case AttrSpec::kFloat:
      return real_to_text(value.real);
    case AttrSpec::kBool:
      return value.integer ? "true" : "false";
    case AttrSpec::kString:
      return "'" + std::string(value.text) + "'";
    case AttrSpec::kInts:
      return to_text(value.ints);
    case AttrSpec::kFloats:
      return "[" + joined(value.floats, real_to_text) + "]";
    case AttrSpec::kType:
      break;
  }
  return name_of(static_cast<DType>(value.integer));
}

}  // namespace gen_ops::detail
