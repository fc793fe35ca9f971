#include "runtime_check/kernels/parallel.h"

#include <algorithm>
#include <exception>

#include <omp.h>
#include <pthread.h>

namespace onnxferry::kernels {
namespace {

// Less work than this is done sooner than another thread wakes up.
constexpr std::int64_t kCostPerRange = 1 << 17;
// More ranges than threads, so that a thread that is held up leaves its share to the others.
constexpr std::int64_t kRangesPerThread = 4;

// The child of a fork would wait for ever for threads that it did not inherit.
[[maybe_unused]] const int kStopsThreadsAtFork =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

}  // namespace

void ParallelFor(std::int64_t count, std::int64_t cost_per_item,
                 const std::function<void(std::int64_t, std::int64_t)>& body) {
  if (count <= 0) return;
  const int threads = omp_in_parallel() ? 1 : omp_get_max_threads();
  const std::int64_t grain =
      kCostPerRange / std::clamp<std::int64_t>(cost_per_item, 1, kCostPerRange);
  const std::int64_t ranges = std::min(count / grain, threads * kRangesPerThread);
  if (threads == 1 || ranges <= 1) return body(0, count);

  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t range = 0; range < ranges; ++range) {
    try {
      body(count * range / ranges, count * (range + 1) / ranges);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

ThreadLimit::ThreadLimit(int threads) : previous_(omp_get_max_threads()) {
  if (threads > 0) omp_set_num_threads(std::min(threads, previous_));
}

ThreadLimit::~ThreadLimit() { omp_set_num_threads(previous_); }

}  // namespace onnxferry::kernels
