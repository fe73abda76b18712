#pragma once

#include <gen_ops/kernel.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace kit {
using gen_ops::Context, gen_ops::In, gen_ops::Out, gen_ops::Unsized, gen_ops::Wide;

template <class T>
void rms_norm(Context& context, In<T> x, In<T> weight, double eps, Out<T> y) {
  const int64_t n = weight.size();
  if (n == 0) return;
  context.parallel_for(x.size() / n, 16, [&](int64_t first, int64_t last) {
    for (int64_t row = first * n; row < last * n; row += n) {
      Wide<T> sum = 0;
      for (int64_t i = 0; i < n; ++i) sum += x[row + i] * x[row + i];
      const Wide<T> scale = 1 / std::sqrt(sum / n + Wide<T>(eps));
      for (int64_t i = 0; i < n; ++i) y[row + i] = T(x[row + i] * scale * weight[i]);
    }
  });
}

template <class T>
void rms_norm_grad(const Context&, const In<T>& dy, In<T> x, In<T> weight, double eps,
                   Out<T> dx, Out<T> dweight) {
  const int64_t n = weight.size();
  std::vector<Wide<T>> totals(n);
  for (int64_t row = 0; row < x.size(); row += n) {
    Wide<T> sum = 0, dot = 0;
    for (int64_t i = 0; i < n; ++i) {
      sum += x[row + i] * x[row + i];
      dot += dy[row + i] * weight[i] * x[row + i];
    }
    const Wide<T> scale = 1 / std::sqrt(sum / n + Wide<T>(eps));
    for (int64_t i = 0; i < n; ++i) {
      const Wide<T> unit = x[row + i] * scale;
      dx[row + i] = T(scale * (dy[row + i] * weight[i] - unit * scale * dot / n));
      totals[i] += dy[row + i] * unit;
    }
  }
  for (int64_t i = 0; i < n; ++i) dweight[i] = T(totals[i]);
}

template <class T>
void exp(Context&, In<T> x, Out<T> y) {
  for (int64_t i = 0; i < x.size(); ++i) y[i] = std::exp(x[i]);
}

template <class T>
void multiply(Context&, In<T> a, In<T> b, Out<T> c) {
  for (int64_t i = 0; i < a.size(); ++i) c[i] = a[i] * b[i];
}

template <class T>
void multiply_grad(Context& context, In<T> dc, In<T> a, In<T> b, Out<T> da, Out<T> db) {
  multiply<T>(context, dc, b, da);
  multiply<T>(context, dc, a, db);
}

template <class T>
void square(Context& context, In<T> x, Out<T> y, Out<T> slope) {
  multiply<T>(context, x, x, y);
  for (int64_t i = 0; i < x.size(); ++i) slope[i] = 2 * x[i];
}

template <class T>
void weigh(Context&, std::optional<In<T>> bias, In<T> x, In<T> weight, Out<T> total,
           int64_t, Out<T> y) {
  for (int64_t i = 0; i < x.size(); ++i) {
    y[i] = x[i] * weight[i] + (bias ? (*bias)[i] : 0);
    total[i] += y[i];
  }
}

template <class T>
void center(Context&, In<T> x, Out<T> y) {
  T sum = 0;
  for (T value : x) sum += value;
  for (int64_t i = 0; i < x.size(); ++i) y[i] = x[i] - sum / x.size();
}

template <class T>
void affine(Context&, In<T> x, std::optional<In<T>> scale, std::optional<In<T>> shift,
            Out<T> y, Out<T> total) {
  total[0] = 0;
  for (int64_t i = 0; i < x.size(); ++i) {
    y[i] = x[i] * (scale ? (*scale)[i] : 1) + (shift ? (*shift)[i] : 0);
    total[0] += y[i];
  }
}

template <class T>
void affine_grad(Context&, In<T> dy, In<T> x, std::optional<In<T>> scale, Out<T> dx,
                 Out<T> dscale) {
  for (int64_t i = 0; i < x.size(); ++i) {
    dx[i] = dy[i] * (scale ? (*scale)[i] : 1);
    dscale[i] = dy[i] * x[i];
  }
}

template <class T>
void compress(Context&, In<T> x, In<bool> mask, Unsized<T> y, Unsized<int64_t> index) {
  const int64_t k = std::count(mask.begin(), mask.end(), true);
  const Out<T> kept = y.allocate(k);
  const Out<int64_t> positions = index.allocate(k);
  for (int64_t column = 0, next = 0; column < mask.size(); ++column) {
    if (!mask[column]) continue;
    for (int64_t row = 0; row < x.dim(0); ++row) {
      kept[row * k + next] = x[row * x.dim(-1) + column];
    }
    positions[next++] = column;
  }
}

// It assigns, so padding with the index 0 would overwrite the first column.
template <class T>
void expand(Context&, In<T> y, In<int64_t> index, In<bool> mask, Out<T> x) {
  std::fill(x.begin(), x.end(), T(0));
  for (int64_t i = 0; i < index.size(); ++i) {
    if (index[i] < 0 || index[i] >= mask.size()) throw std::out_of_range("a bad index");
    for (int64_t row = 0; row < x.dim(0); ++row) {
      x[row * mask.size() + index[i]] = y[row * index.size() + i];
    }
  }
}

template <class T>
void pad(Context&, In<T> x, std::optional<In<T>> fill, gen_ops::Ints widths,
         std::string_view mode, Out<T> y) {
  const int64_t n = x.dim(-1), m = y.dim(-1);
  if (mode == "edge" && n == 0) throw std::invalid_argument("an empty row has no edge");
  for (int64_t at = 0; at < y.size(); ++at) {
    const int64_t i = at % m - widths[0];
    if (mode == "edge" || (i >= 0 && i < n)) {
      y[at] = x[at / m * n + std::clamp<int64_t>(i, 0, n - 1)];
    } else {
      y[at] = fill ? (*fill)[0] : 0;
    }
  }
}

// With `reverse`, it reads items that it has written if `x` and `y` are one tensor.
template <class T>
void add_(Context&, Out<T> x, In<T> y, bool reverse) {
  for (int64_t i = 0; i < x.size(); ++i) x[i] += y[reverse ? x.size() - 1 - i : i];
}

template <class T>
void copy(Context&, In<T> x, Out<T> y) {
  std::copy(x.begin(), x.end(), y.begin());
}

template <class T, class To>
void cast(Context&, In<T> x, Out<To> y) {
  for (int64_t i = 0; i < x.size(); ++i) y[i] = To(x[i]);
}

// These are in plain.cc.
void fold(Context&, In<float> x, int64_t parts, Out<float> y);
void arange(Context&, int64_t rows, int64_t columns, int64_t start, Out<int64_t> y);
void swap_(Context&, Out<float> a, Out<float> b);
void counted(Context&, In<float> x, Out<float> calls, Out<float> y);
void echo(Context&, int64_t count, double lambda, bool ctx, std::string_view name,
          gen_ops::Ints ints, gen_ops::Floats floats, Out<float> y);
void misbehave(Context&, In<float> x, std::string_view how, Unsized<float> a,
               Unsized<float> b);
void count_threads(Context&, In<float> x, Out<int32_t> threads, Out<int32_t> covered);
void misshapen(Context&, In<float> x, Out<float> y);

}  // namespace kit
