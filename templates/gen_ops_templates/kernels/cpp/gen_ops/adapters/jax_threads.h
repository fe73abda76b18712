// Runs tasks on XLA's threads, which can only be handed work and not be waited for.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "gen_ops/adapters/jax_api.h"
#include "gen_ops/detail/host.h"

namespace gen_ops::jax {

// The caller may itself be one of the pool's threads. So it takes tasks too, and waits
// only for those that another thread has begun. A helper may start after the call has
// ended, which is why this is shared.
class TaskQueue {
 public:
  TaskQueue(int64_t count, detail::Host::Task task, void* job)
      : count_(count), task_(task), job_(job) {}

  void work() {
    for (int64_t index = next_++; index < count_; index = next_++) {
      task_(job_, index);
      const std::lock_guard lock(mutex_);
      if (++finished_ == count_) all_finished_.notify_one();
    }
  }

  void wait() {
    std::unique_lock lock(mutex_);
    all_finished_.wait(lock, [&] { return finished_ == count_; });
  }

 private:
  const int64_t count_;
  const detail::Host::Task task_;
  void* const job_;
  std::atomic<int64_t> next_{0};
  int64_t finished_ = 0;
  std::mutex mutex_;
  std::condition_variable all_finished_;
};

// Frees the error, if there is one.
inline bool has_failed(const CallFrame& frame, Error* error) {
  DestroyError request{sizeof request, nullptr, error};
  if (error) frame.api->XLA_FFI_Error_Destroy(&request);
  return error != nullptr;
}

inline void run_on_pool(const CallFrame& frame, int64_t count, detail::Host::Task task,
                        void* job) {
  using Share = std::shared_ptr<TaskQueue>;
  int64_t threads = 1;
  CountThreads question{sizeof question, nullptr, frame.ctx, &threads};
  if (has_failed(frame, frame.api->XLA_FFI_ThreadPool_NumThreads(&question)))
    threads = 1;

  const Share queue = std::make_shared<TaskQueue>(count, task, job);
  auto help = [](void* share) {
    const std::unique_ptr<Share> own(static_cast<Share*>(share));
    (*own)->work();
  };
  for (int64_t i = 1; i < std::min(threads, count); ++i) {
    // Throwing now would end the job while helpers run it.
    Share* share = new (std::nothrow) Share(queue);
    Schedule request{sizeof request, nullptr, frame.ctx, help, share};
    if (share && has_failed(frame, frame.api->XLA_FFI_ThreadPool_Schedule(&request))) {
      delete share;
    }
  }
  queue->work();
  queue->wait();
}

}  // namespace gen_ops::jax
