// Carries out the shape rules of one op. While TensorFlow builds a graph, some sizes
// and all attrs are unknown, and a rule that needs one of those is passed over.
#pragma once

#include <string>

#include "gen_ops/detail/arena.h"
#include "gen_ops/detail/table.h"

namespace gen_ops::detail {

constexpr int64_t kUnknownSize = -1;

// None for a tensor that is absent, or whose rank is unknown.
using Shape = std::optional<Ints>;

class Shapes {
 public:
  // `attrs` is empty if they are unknown.
  Shapes(const Op& op, Span<const Shape> inputs, Span<const Value> attrs, Arena& arena)
      : op_(op),
        inputs_(inputs),
        attrs_(attrs),
        arena_(arena),
        sizes_(arena.make(op.sizes.size(), kUnknownSize)) {}

  // Throws if the call breaks a rule.
  void check();

  // These two are valid after `check`. `chosen` stands for a size that the kernel
  // picks.
  Shape of_output(int output, int64_t chosen) const;
  int64_t at_most(int chosen_size) const;

  // The generated rules read their names through these two.
  int64_t size(int index) const {
    if (sizes_[index] == kUnknownSize) throw Unknown();
    return sizes_[index];
  }
  const Value& attr(int index) const {
    if (attrs_.size() == 0) throw Unknown();
    return attrs_[index];
  }

 private:
  struct Unknown {};

  void read_sizes(int input);
  void compare_computed_sizes(int input) const;
  // None if it needs something unknown. `text` names the rule in an error.
  template <class T>
  std::optional<T> evaluate(T (*rule)(const Shapes&), const char* text) const;
  int64_t computed_size(const Dim& dim, const char* subject) const;
  [[noreturn, gnu::cold]] void refuse(int input) const;
  // The names that have a value so far, for an error.
  [[gnu::cold]] std::string known_values() const;

  const Op& op_;
  Span<const Shape> inputs_;
  Span<const Value> attrs_;
  Arena& arena_;
  Span<int64_t> sizes_;
  std::optional<Span<int64_t>> rest_;
};

// The position of the item of this kind in a shape, or kNone.
int find(Span<const Dim> shape, Dim::Kind kind);

// The axis that an item of a shape describes, in a tensor of this rank.
int64_t axis_of(Span<const Dim> shape, int position, int64_t rank);

}  // namespace gen_ops::detail
