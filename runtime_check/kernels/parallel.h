#pragma once

#include <cstdint>
#include <functional>

namespace onnxferry::kernels {

// Calls `body(begin, end)` on ranges that together cover [0, count) once, on several threads if
// the work is worth it. `cost_per_item` is the rough number of simple operations in one item. An
// exception from `body` reaches the caller. A loop inside another runs on its own thread alone.
void ParallelFor(std::int64_t count, std::int64_t cost_per_item,
                 const std::function<void(std::int64_t begin, std::int64_t end)>& body);

// While it lives, kernels that this thread calls use at most `threads` threads. 0 sets no limit.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

 private:
  int previous_;
};

}  // namespace onnxferry::kernels
