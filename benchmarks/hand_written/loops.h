// The loops of examples/kernels/kernels.h over raw pointers, for all four bindings.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace loops {

// Each engine's 16-bit floats have their own arithmetic, so every item is converted.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

// How many rows make a thread worth waking.
inline int64_t grain(int64_t n) { return n ? 1 + 16384 / n : 1; }

inline int64_t row_count(int64_t size, int64_t n) { return n ? size / n : 0; }

template <class T, class W = Wide<T>>
W inverse_rms(const T* row, int64_t n, double eps) {
  W squares = 0;
  for (int64_t i = 0; i < n; ++i) squares += W(row[i]) * W(row[i]);
  return 1 / std::sqrt(squares / n + W(eps));
}

template <class T, class W = Wide<T>>
void rms_norm(const T* x, const T* weight, double eps, T* y, int64_t n, int64_t first,
              int64_t last) {
  for (int64_t row = first; row < last; ++row) {
    const int64_t at = row * n;
    const W scale = inverse_rms(x + at, n, eps);
    for (int64_t i = 0; i < n; ++i) y[at + i] = T(W(x[at + i]) * scale * W(weight[i]));
  }
}

template <class T, class W = Wide<T>>
void rms_norm_grad(const T* dy, const T* x, const T* weight, double eps, T* dx,
                   T* dweight, int64_t n, int64_t size) {
  std::vector<W> sums(n);
  for (int64_t at = 0; at < size; at += n) {
    const W scale = inverse_rms(x + at, n, eps);
    W mean = 0;
    for (int64_t i = 0; i < n; ++i)
      mean += W(dy[at + i]) * W(weight[i]) * W(x[at + i]) * scale / n;
    for (int64_t i = 0; i < n; ++i) {
      const W unit = W(x[at + i]) * scale;
      dx[at + i] = T((W(dy[at + i]) * W(weight[i]) - unit * mean) * scale);
      sums[i] += W(dy[at + i]) * unit;
    }
  }
  for (int64_t i = 0; i < n; ++i) dweight[i] = T(sums[i]);
}

}  // namespace loops
