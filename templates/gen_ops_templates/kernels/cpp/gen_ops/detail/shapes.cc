#include "gen_ops/detail/shapes.h"

#include "gen_ops/detail/arithmetic.h"
#include "gen_ops/detail/errors.h"

namespace gen_ops::detail {
namespace {

bool agree(int64_t a, int64_t b) {
  return a == b || a == kUnknownSize || b == kUnknownSize;
}

// Whether `found` agrees with `known`, which takes its value if it had none.
bool merge(int64_t& known, int64_t found) {
  if (known == kUnknownSize) known = found;
  return agree(known, found);
}

}  // namespace

int find(Span<const Dim> shape, Dim::Kind kind) {
  for (int position = 0; position < shape.size(); ++position) {
    if (shape[position].kind == kind) return position;
  }
  return kNone;
}

int64_t axis_of(Span<const Dim> shape, int position, int64_t rank) {
  const int rest = find(shape, Dim::kRest);
  return rest != kNone && rest < position ? position + rank - shape.size() : position;
}

template <class T>
std::optional<T> Shapes::evaluate(T (*rule)(const Shapes&), const char* text) const {
  try {
    return rule(*this);
  } catch (const Unknown&) {
    return std::nullopt;
  } catch (const RuleFault& fault) {
    fail({"the rule \"", text, "\" ", fault.reason, known_values()});
  }
}

void Shapes::check() {
  for (int input = 0; input < inputs_.size(); ++input) read_sizes(input);
  // The checks come before any computed size, which may divide by what they guard.
  for (const Check& check : op_.checks) {
    if (!evaluate(check.holds, check.demand).value_or(true)) {
      fail({check.demand, known_values()});
    }
  }
  for (int input = 0; input < inputs_.size(); ++input) compare_computed_sizes(input);
}

void Shapes::read_sizes(int input) {
  if (!inputs_[input] || !op_.inputs[input].shape) return;
  const Span<const Dim> wanted = *op_.inputs[input].shape;
  const Ints found = *inputs_[input];
  const bool has_rest = find(wanted, Dim::kRest) != kNone;
  const int64_t rest_rank = found.size() - wanted.size() + has_rest;
  if (rest_rank < 0 || (rest_rank > 0 && !has_rest)) refuse(input);

  int64_t axis = 0;
  for (const Dim& dim : wanted) {
    if (dim.kind == Dim::kRest) {
      if (!rest_) rest_ = arena_.make(rest_rank, kUnknownSize);
      if (rest_->size() != rest_rank) refuse(input);
      for (int64_t& size : *rest_) {
        if (!merge(size, found[axis++])) refuse(input);
      }
    } else {
      if (dim.kind == Dim::kNamed && !merge(sizes_[dim.index], found[axis])) {
        refuse(input);
      }
      ++axis;
    }
  }
}

void Shapes::compare_computed_sizes(int input) const {
  if (!inputs_[input]) return;
  const TensorSpec& spec = op_.inputs[input];
  const Ints found = *inputs_[input];
  if (spec.like != kNone && inputs_[spec.like]) {
    const Ints like = *inputs_[spec.like];
    if (!std::equal(found.begin(), found.end(), like.begin(), like.end(), agree)) {
      fail({spec.name, " must have the shape of ", op_.inputs[spec.like].name, ", ",
            to_text(like), ", not ", to_text(found)});
    }
  }
  const Span<const Dim> wanted = spec.shape.value_or(Span<const Dim>());
  for (int position = 0; position < wanted.size(); ++position) {
    if (wanted[position].kind != Dim::kComputed) continue;
    const int64_t size = found[axis_of(wanted, position, found.size())];
    if (!agree(computed_size(wanted[position], spec.name), size)) refuse(input);
  }
}

int64_t Shapes::computed_size(const Dim& dim, const char* subject) const {
  const std::optional<int64_t> size = evaluate(dim.value, dim.text);
  if (size && *size < 0) {
    fail({subject, " would have the negative size ", dim.text, " = ", to_text(*size),
          known_values()});
  }
  return size.value_or(kUnknownSize);
}

int64_t Shapes::at_most(int chosen_size) const {
  const ChosenSize& size = op_.chosen_sizes[chosen_size];
  return computed_size(size.at_most, "an output");
}

Shape Shapes::of_output(int output, int64_t chosen) const {
  const TensorSpec& spec = op_.outputs[output];
  if (!spec.shape) return inputs_[spec.like];
  int64_t rank = spec.shape->size();
  if (find(*spec.shape, Dim::kRest) != kNone) {
    if (!rest_) return std::nullopt;
    rank += rest_->size() - 1;
  }
  const Span<int64_t> shape = arena_.make<int64_t>(rank);
  int64_t axis = 0;
  for (const Dim& dim : *spec.shape) {
    if (dim.kind == Dim::kRest) {
      for (int64_t size : *rest_) shape[axis++] = size;
    } else if (dim.kind == Dim::kNamed) {
      shape[axis++] = sizes_[dim.index];
    } else if (dim.kind == Dim::kChosen) {
      shape[axis++] = chosen;
    } else {
      shape[axis++] = computed_size(dim, spec.name);
    }
  }
  return Ints(shape);
}

void Shapes::refuse(int input) const {
  const TensorSpec& spec = op_.inputs[input];
  fail({spec.name, " must have the shape ", to_text(*spec.shape), ", not ",
        to_text(*inputs_[input]), known_values()});
}

std::string Shapes::known_values() const {
  std::string text;
  auto append = [&](const char* name, const std::string& value) {
    text.append(text.empty() ? " (" : ", ").append(name).append(" = ").append(value);
  };
  for (int i = 0; i < attrs_.size(); ++i) {
    append(op_.attrs[i].name, to_text(op_.attrs[i], attrs_[i]));
  }
  if (rest_) append("...", to_text(Ints(*rest_)));
  for (int i = 0; i < sizes_.size(); ++i) {
    if (sizes_[i] != kUnknownSize) append(op_.sizes[i], to_text(sizes_[i]));
  }
  return text.empty() ? text : text + ")";
}

}  // namespace gen_ops::detail
