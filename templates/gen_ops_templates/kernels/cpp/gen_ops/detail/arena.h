// Memory that is freed all at once. A usual call needs none from the heap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "gen_ops/kernel.h"

namespace gen_ops::detail {

class Arena {
 public:
  Arena() {}  // `= default` would let `Arena()` fill the whole block with zeros.
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // Uninitialised, and aligned for any dtype.
  void* allocate(size_t size) {
    constexpr size_t kAlignment = alignof(std::max_align_t);
    if (size > sizeof block_ - used_) {
      std::unique_ptr<std::byte[]> memory(new std::byte[size]);
      return spilled_.emplace_back(std::move(memory)).get();
    }
    void* memory = block_ + used_;
    used_ += (size + kAlignment - 1) / kAlignment * kAlignment;
    return memory;
  }

  template <class T>
  Span<T> make(int64_t count, const T& value = T()) {
    static_assert(std::is_trivially_destructible_v<T>, "An arena runs no destructor.");
    T* items = static_cast<T*>(allocate(sizeof(T) * count));
    std::uninitialized_fill_n(items, count, value);
    return {items, count};
  }

  // Each item is converted to T.
  template <class T, class From>
  Span<T> copy(const From* from, int64_t count) {
    const Span<T> items = make<T>(count);
    std::copy_n(from, count, items.data());
    return items;
  }

 private:
  alignas(std::max_align_t) std::byte block_[2048];
  size_t used_ = 0;
  std::vector<std::unique_ptr<std::byte[]>> spilled_;
};

}  // namespace gen_ops::detail
