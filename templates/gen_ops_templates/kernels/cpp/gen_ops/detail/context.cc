#include <exception>

#include "gen_ops/detail/host.h"
#include "gen_ops/kernel.h"

namespace gen_ops {

void Context::run_ranges(int64_t count, int64_t grain, void* body,
                         RangeFunction run) const {
  if (count <= 0) return;
  // This does not depend on the number of threads, so neither does a kernel's result.
  constexpr int64_t kMaxRanges = 256;
  int64_t ranges = grain > 1 ? count / grain : count;
  if (ranges <= 1) return run(body, 0, count);
  if (ranges > kMaxRanges) ranges = kMaxRanges;

  std::atomic<bool> has_failed{false};
  std::exception_ptr error;
  auto job = [&](int64_t index) {
    auto start = [&](int64_t i) {
      return count / ranges * i + count % ranges * i / ranges;
    };
    try {
      if (!has_failed) run(body, start(index), start(index + 1));
    } catch (...) {
      if (!has_failed.exchange(true)) error = std::current_exception();
    }
  };
  auto task = [](void* erased, int64_t i) {
    (*static_cast<decltype(job)*>(erased))(i);
  };

  // Not every engine's threads can wait for one another, so an inner loop uses none.
  if (is_parallel_.exchange(true)) {
    host_.detail::Host::run_tasks(ranges, task, &job);
  } else {
    host_.run_tasks(ranges, task, &job);
    is_parallel_ = false;
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace gen_ops
