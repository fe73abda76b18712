// All that a kernel needs. It names no engine.
#pragma once

#include <atomic>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <type_traits>

#include "gen_ops/float16.h"

namespace gen_ops {
namespace detail {
class Call;
class Host;
}  // namespace detail

// The type to compute in: `float` for the 16-bit floats, and `T` otherwise.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, half> || std::is_same_v<T, bfloat16>,
                                float, T>;

// A list whose items belong to someone else.
template <class T>
class Span {
 public:
  constexpr Span() = default;
  constexpr Span(T* data, int64_t size) : data_(data), size_(size) {}
  template <size_t kSize>
  constexpr Span(T (&items)[kSize]) : data_(items), size_(kSize) {}
  constexpr operator Span<const T>() const { return {data_, size_}; }

  constexpr T* data() const { return data_; }
  constexpr int64_t size() const { return size_; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  // Throws for a bad index, since the caller chooses how long a list attr is.
  constexpr T& operator[](int64_t i) const {
    if (i < 0 || i >= size_) throw std::out_of_range("a list has too few items");
    return data_[i];
  }

 private:
  T* data_ = nullptr;
  int64_t size_ = 0;
};

using Ints = Span<const int64_t>;
using Floats = Span<const double>;

// A dense, row-major tensor that the engine owns. It is valid during one call.
template <class T>
class Tensor {
 public:
  Tensor(T* data, Ints shape) : data_(data), shape_(shape) {
    for (int64_t size : shape) size_ *= size;
  }
  operator Tensor<const T>() const { return {data_, shape_}; }

  T* data() const { return data_; }
  // The number of items.
  int64_t size() const { return size_; }
  int64_t rank() const { return shape_.size(); }
  Ints shape() const { return shape_; }
  // A negative axis counts from the end.
  int64_t dim(int64_t axis) const {
    if (axis < -rank() || axis >= rank()) {
      throw std::out_of_range("a tensor has too few dimensions");
    }
    return shape_[axis < 0 ? axis + rank() : axis];
  }
  // The index is not checked.
  T& operator[](int64_t i) const { return data_[i]; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }

 private:
  T* data_;
  Ints shape_;
  int64_t size_ = 1;
};

template <class T>
using In = Tensor<const T>;
// An output starts uninitialised, so the kernel must write every item.
template <class T>
using Out = Tensor<T>;

namespace detail {
Tensor<std::byte> allocate_unsized(Call& call, int output, int64_t size);
}

// An output with a size that the kernel chooses.
template <class T>
class Unsized {
 public:
  Unsized(detail::Call& call, int output) : call_(&call), output_(output) {}

  // Call it once, and not within `parallel_for`.
  Out<T> allocate(int64_t size) const {
    const auto memory = detail::allocate_unsized(*call_, output_, size);
    return {reinterpret_cast<T*>(memory.data()), memory.shape()};
  }

 private:
  detail::Call* call_;
  int output_;
};

// What the engine lends to a kernel.
class Context {
 public:
  explicit Context(detail::Host& host) : host_(host) {}

  // Calls `body(first, last)` on the engine's threads, for ranges that together cover
  // [0, count). If there are several, each has at least `grain` items. The ranges are
  // the same in every engine. If `body` throws, so does this.
  template <class Body>
  void parallel_for(int64_t count, int64_t grain, Body body) const {
    run_ranges(count, grain, &body, [](void* erased, int64_t first, int64_t last) {
      (*static_cast<Body*>(erased))(first, last);
    });
  }

 private:
  using RangeFunction = void (*)(void* body, int64_t first, int64_t last);
  void run_ranges(int64_t count, int64_t grain, void* body, RangeFunction run) const;

  detail::Host& host_;
  mutable std::atomic<bool> is_parallel_{false};
};

}  // namespace gen_ops
