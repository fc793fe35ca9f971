// OpenMP says how many threads to use, since oneDNN and users' OMP_NUM_THREADS go by it too. Its
// own threads are not used: they spin while idle and all meet at the end of each loop, which makes
// a network several times slower on a busy machine, and they hang the child of a fork.

#include "runtime_check/kernels/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>

#include <omp.h>
#include <pthread.h>
#include <unsupported/Eigen/CXX11/ThreadPool>

namespace onnxferry::kernels {
namespace {

using std::int64_t;

// Less work than this is done sooner than another thread wakes up.
constexpr int64_t kCostPerRange = 1 << 17;
// More ranges than threads, so that a thread that is held up leaves its share to the others.
constexpr int64_t kRangesPerThread = 4;

// Never destroyed. The child of a fork inherits none of its threads, and so starts another.
std::atomic<Eigen::ThreadPool*> pool = nullptr;
[[maybe_unused]] const int kForgetsPoolAtFork =
    pthread_atfork(nullptr, nullptr, [] { pool = nullptr; });

Eigen::ThreadPool& Pool() {
  if (!pool) {
    // Asked once, since libgomp writes to a buffer of its own to find out.
    static const int kThreads = std::max(omp_get_num_procs() - 1, 1);
    auto made = std::make_unique<Eigen::ThreadPool>(kThreads, /*allow_spinning=*/false);
    Eigen::ThreadPool* none = nullptr;
    if (pool.compare_exchange_strong(none, made.get())) return *made.release();
  }
  return *pool;
}

// Threads take ranges until none is left. One that arrives after that touches nothing of the
// caller's, so the caller never waits for a thread to wake.
class Loop {
 public:
  Loop(int64_t count, int64_t ranges, const std::function<void(int64_t, int64_t)>& body)
      : count_(count), ranges_(ranges), body_(body) {}

  void Work() {
    const ThreadLimit no_nesting(1);
    for (int64_t range = taken_++; range < ranges_; range = taken_++) {
      std::exception_ptr failure;
      try {
        body_(count_ * range / ranges_, count_ * (range + 1) / ranges_);
      } catch (...) {
        failure = std::current_exception();
      }
      const std::lock_guard lock(mutex_);
      if (failure && range < failed_range_) {
        failure_ = std::move(failure);
        failed_range_ = range;
      }
      if (++done_ == ranges_) all_done_.notify_one();
    }
  }

  // Throws what a serial loop would have thrown.
  void Finish() {
    std::unique_lock lock(mutex_);
    all_done_.wait(lock, [this] { return done_ == ranges_; });
    // Another thread may destroy the loop, so the exception leaves it first.
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  const int64_t count_;
  const int64_t ranges_;
  const std::function<void(int64_t, int64_t)>& body_;
  std::atomic<int64_t> taken_ = 0;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable all_done_;
  int64_t done_ = 0;
  int64_t failed_range_ = ranges_;
  std::exception_ptr failure_;
};

}  // namespace

void ParallelFor(int64_t count, int64_t cost_per_item,
                 const std::function<void(int64_t, int64_t)>& body) {
  if (count <= 0) return;
  const int64_t threads = omp_get_max_threads();
  const int64_t grain = kCostPerRange / std::clamp<int64_t>(cost_per_item, 1, kCostPerRange);
  const int64_t ranges = std::min(count / grain, threads * kRangesPerThread);
  if (threads == 1 || ranges <= 1) return body(0, count);

  const auto loop = std::make_shared<Loop>(count, ranges, body);
  for (int64_t i = 1; i < std::min(threads, ranges); ++i) {
    Pool().Schedule([loop] { loop->Work(); });
  }
  loop->Work();
  loop->Finish();
}

ThreadLimit::ThreadLimit(int threads) : previous_(omp_get_max_threads()) {
  if (threads > 0) omp_set_num_threads(std::min(threads, previous_));
}

ThreadLimit::~ThreadLimit() { omp_set_num_threads(previous_); }

}  // namespace onnxferry::kernels
