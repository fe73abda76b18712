#include <chrono>
#include <mutex>
#include <numeric>
#include <set>
#include <thread>

#include "kernels.h"

namespace kit {

void fold(Context& context, In<float> x, int64_t, Out<float> y) {
  copy<float>(context, x, y);
}

void arange(Context&, int64_t, int64_t, int64_t start, Out<int64_t> y) {
  std::iota(y.begin(), y.end(), start);
}

void swap_(Context&, Out<float> a, Out<float> b) {
  std::swap_ranges(a.begin(), a.end(), b.begin());
}

void counted(Context& context, In<float> x, Out<float> calls, Out<float> y) {
  calls[0] += 1;
  copy<float>(context, x, y);
}

void echo(Context&, int64_t count, double lambda, bool ctx, std::string_view name,
          gen_ops::Ints ints, gen_ops::Floats floats, Out<float> y) {
  y[0] = count;
  y[1] = lambda;
  y[2] = std::signbit(lambda);
  y[3] = ctx;
  y[4] = name.size();
  y[5] = name == "a \"b\"\\ é";
  y[6] = std::accumulate(ints.begin(), ints.end(), int64_t{0});
  y[7] = std::accumulate(floats.begin(), floats.end(), 0.0);
}

void misbehave(Context& context, In<float> x, std::string_view how, Unsized<float> a,
               Unsized<float> b) {
  if (how == "too many") a.allocate(5);
  if (how == "negative") a.allocate(-1);
  a.allocate(1)[0] = 0;
  if (how == "forgetful") return;
  if (how == "twice") a.allocate(1);
  b.allocate(how == "uneven" ? 2 : 1)[0] = 0;
  if (how == "throw") throw std::runtime_error("the kernel says no");
  if (how == "throw int") throw 7;
  if (how == "axis") x.dim(1);
  context.parallel_for(64, 1, [&](int64_t, int64_t last) {
    if (how == "worker" && last > 32) throw std::runtime_error("a worker says no");
  });
}

void count_threads(Context& context, In<float> x, Out<int32_t> threads,
                   Out<int32_t> covered) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  covered[0] = 0;
  context.parallel_for(x.size(), 1, [&](int64_t first, int64_t last) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    context.parallel_for(last - first, 1, [&](int64_t inner_first, int64_t inner_last) {
      const std::lock_guard lock(mutex);
      seen.insert(std::this_thread::get_id());
      covered[0] += inner_last - inner_first;
    });
  });
  threads[0] = seen.size();
}

void misshapen(Context&, In<float> x, Out<float> y) {
  std::fill(y.begin(), y.end(), x[0]);
}

}  // namespace kit
