// Finds strided tensors that share memory. A kernel writes to dense copies of those, so
// copying them back would lose one of two writes to the same place.
#pragma once

#include <algorithm>
#include <vector>

#include "gen_ops/detail/errors.h"
#include "gen_ops/detail/table.h"

namespace gen_ops::torch {

// The memory of a ref input that is not empty. PyTorch has no negative strides.
struct Footprint {
  const detail::TensorSpec* spec;
  uintptr_t start;
  int64_t item_size;
  Ints shape;
  const int64_t* strides;

  uintptr_t end() const {
    int64_t last = 0;
    for (int64_t axis = 0; axis < shape.size(); ++axis) last += reach(axis);
    return start + (last + 1) * item_size;
  }

  // Items are distinct if each stride steps over all that the smaller ones reach.
  bool may_repeat() const {
    for (int64_t axis = 0; axis < shape.size(); ++axis) {
      int64_t covered = 0;
      for (int64_t other = 0; other < shape.size(); ++other) {
        if (other != axis && strides[other] <= strides[axis]) covered += reach(other);
      }
      if (shape[axis] > 1 && strides[axis] <= covered) return true;
    }
    return false;
  }

  int64_t reach(int64_t axis) const { return (shape[axis] - 1) * strides[axis]; }
};

// Bytes of one tensor that lie side by side.
struct Stretch {
  uintptr_t start, end;
  const detail::TensorSpec* spec;
};

inline void add_stretches(const Footprint& tensor, std::vector<Stretch>& stretches) {
  const size_t first = stretches.size();
  stretches.push_back({tensor.start, tensor.start + tensor.item_size, tensor.spec});
  // Taking one dense axis whole keeps the list short for a slice of rows or columns.
  int64_t dense_axis = -1;
  for (int64_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.strides[axis] == 1 && tensor.shape[axis] > 1) dense_axis = axis;
  }
  if (dense_axis >= 0)
    stretches.back().end += tensor.reach(dense_axis) * tensor.item_size;
  for (int64_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (axis == dense_axis) continue;
    const size_t last = stretches.size();
    // An expanded axis may be huge, and its first two items already share memory.
    const int64_t size = tensor.shape[axis];
    const int64_t steps = tensor.strides[axis] ? size : std::min<int64_t>(size, 2);
    for (int64_t step = 1; step < steps; ++step) {
      const int64_t shift = step * tensor.strides[axis] * tensor.item_size;
      for (size_t i = first; i < last; ++i) {
        stretches.push_back(
            {stretches[i].start + shift, stretches[i].end + shift, tensor.spec});
      }
    }
  }
}

// Tensors may interleave, as two ranges of one matrix's columns do.
inline void refuse_overlap(const std::vector<Footprint>& tensors) {
  std::vector<Stretch> stretches;
  for (const Footprint& tensor : tensors) {
    const auto is_near = [&](const Footprint& other) {
      return &other != &tensor && other.start < tensor.end() &&
             tensor.start < other.end();
    };
    if (tensor.may_repeat() || std::any_of(tensors.begin(), tensors.end(), is_near)) {
      add_stretches(tensor, stretches);
    }
  }
  std::sort(stretches.begin(), stretches.end(),
            [](const Stretch& a, const Stretch& b) { return a.start < b.start; });
  for (size_t i = 1; i < stretches.size(); ++i) {
    const Stretch &a = stretches[i - 1], &b = stretches[i];
    if (b.start >= a.end) continue;
    if (a.spec != b.spec) detail::fail_for_shared_writes(*a.spec, *b.spec);
    detail::fail(
        {"it writes to ", a.spec->name, ", whose items share memory; clone it first"});
  }
}

}  // namespace gen_ops::torch
