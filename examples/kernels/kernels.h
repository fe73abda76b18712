// The kernels for opdefs/layers.yaml. Their shapes and dtypes have been checked.
#pragma once

#include <gen_ops/kernel.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace lab {
using gen_ops::Context, gen_ops::In, gen_ops::Out, gen_ops::Wide;

// Calls `body` with the index of each row. A thread gets enough rows to be worth
// waking.
template <class Body>
void for_each_row(Context& context, int64_t size, int64_t width, Body body) {
  if (width == 0) return;
  context.parallel_for(size / width, 1 + 16384 / width,
                       [&](int64_t first, int64_t last) {
                         for (int64_t row = first; row < last; ++row) body(row);
                       });
}

template <class T>
Wide<T> inverse_rms(const T* row, int64_t n, double eps) {
  Wide<T> squares = 0;
  for (int64_t i = 0; i < n; ++i) squares += row[i] * row[i];
  return 1 / std::sqrt(squares / n + Wide<T>(eps));
}

template <class T>
void rms_norm(Context& context, In<T> x, In<T> weight, double eps, Out<T> y) {
  const int64_t n = weight.size();
  for_each_row(context, x.size(), n, [&](int64_t row) {
    const int64_t at = row * n;
    const Wide<T> scale = inverse_rms(&x[at], n, eps);
    for (int64_t i = 0; i < n; ++i) y[at + i] = T(x[at + i] * scale * weight[i]);
  });
}

// Every row adds to `dweight`, so this uses one thread.
template <class T>
void rms_norm_grad(Context&, In<T> dy, In<T> x, In<T> weight, double eps, Out<T> dx,
                   Out<T> dweight) {
  const int64_t n = weight.size();
  std::vector<Wide<T>> sums(n);
  for (int64_t at = 0; at < x.size(); at += n) {
    const Wide<T> scale = inverse_rms(&x[at], n, eps);
    Wide<T> mean = 0;
    for (int64_t i = 0; i < n; ++i)
      mean += dy[at + i] * weight[i] * x[at + i] * scale / n;
    for (int64_t i = 0; i < n; ++i) {
      const Wide<T> unit = x[at + i] * scale;
      dx[at + i] = T((dy[at + i] * weight[i] - unit * mean) * scale);
      sums[i] += dy[at + i] * unit;
    }
  }
  for (int64_t i = 0; i < n; ++i) dweight[i] = T(sums[i]);
}

template <class Real>
Real sigmoid(Real x) {
  return 1 / (1 + std::exp(-x));
}

template <class T>
void swiglu(Context& context, In<T> x, Out<T> y) {
  const int64_t half = y.dim(-1);
  for_each_row(context, y.size(), half, [&](int64_t row) {
    for (int64_t i = 0, at = 2 * row * half; i < half; ++i, ++at) {
      const Wide<T> gate = x[at];
      y[row * half + i] = T(gate * sigmoid(gate) * x[at + half]);
    }
  });
}

template <class T>
void swiglu_grad(Context& context, In<T> dy, In<T> x, Out<T> dx) {
  const int64_t half = dy.dim(-1);
  for_each_row(context, dy.size(), half, [&](int64_t row) {
    for (int64_t i = 0, at = 2 * row * half; i < half; ++i, ++at) {
      const Wide<T> gate = x[at], open = sigmoid(gate), grad = dy[row * half + i];
      dx[at] = T(grad * x[at + half] * open * (1 + gate * (1 - open)));
      dx[at + half] = T(grad * gate * open);
    }
  });
}

// Rules check shapes but not values, so a kernel checks an index itself.
inline void check_labels(In<int64_t> labels, int64_t classes) {
  for (int64_t label : labels) {
    if (label < 0 || label >= classes) throw std::out_of_range("a label is no class");
  }
}

template <class T>
Wide<T> log_sum_exp(const T* row, int64_t n) {
  const Wide<T> largest = *std::max_element(row, row + n);
  Wide<T> sum = 0;
  for (int64_t i = 0; i < n; ++i) sum += std::exp(row[i] - largest);
  return largest + std::log(sum);
}

template <class T>
void cross_entropy(Context& context, In<T> logits, In<int64_t> labels, Out<T> loss) {
  const int64_t n = logits.dim(-1);
  check_labels(labels, n);
  for_each_row(context, logits.size(), n, [&](int64_t row) {
    loss[row] = T(log_sum_exp(&logits[row * n], n) - logits[row * n + labels[row]]);
  });
}

template <class T>
void cross_entropy_grad(Context& context, In<T> dloss, In<T> logits, In<int64_t> labels,
                        Out<T> dlogits) {
  const int64_t n = logits.dim(-1);
  check_labels(labels, n);
  for_each_row(context, logits.size(), n, [&](int64_t row) {
    const Wide<T> total = log_sum_exp(&logits[row * n], n);
    for (int64_t i = 0; i < n; ++i) {
      const Wide<T> chance = std::exp(logits[row * n + i] - total);
      dlogits[row * n + i] = T(dloss[row] * (chance - (i == labels[row])));
    }
  });
}

}  // namespace lab
