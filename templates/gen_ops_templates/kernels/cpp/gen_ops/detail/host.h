// What a call needs from an engine. Each adapter implements it.
#pragma once

#include "gen_ops/detail/table.h"

namespace gen_ops::detail {

class Host {
 public:
  using Task = void (*)(void* job, int64_t index);

  // Memory for one of the op's results. For a ref input, it may be the input's own.
  virtual void* allocate(int result, DType dtype, Ints shape) = 0;

  // Runs `task(job, i)` for each i in [0, count), and waits. A task never throws.
  virtual void run_tasks(int64_t count, Task task, void* job) {
    for (int64_t i = 0; i < count; ++i) task(job, i);
  }

 protected:
  ~Host() = default;
};

}  // namespace gen_ops::detail
