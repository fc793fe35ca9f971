#include "runtime_check/kernels/loop_guard.h"

#include <algorithm>
#include <ctime>

#include "core/limits.h"

namespace onnxferry::kernels {
namespace {

constexpr std::int64_t kMostSteps = 1'000'000;
// Counting steps says nothing of their cost. So once a loop has run for a while, it must keep a
// pace that takes it to its bound in good time.
constexpr double kSecondsAtAnyPace = 3;
constexpr double kMostSeconds = 3600;

thread_local LoopGuard* innermost = nullptr;

// Unlike the wall clock, this does not depend on how busy the machine is.
double CpuSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

void LimitSteps(std::int64_t steps) {
  if (steps > kMostSteps) throw PastLimit("the loop is past the limit of ", kMostSteps, " steps");
}

}  // namespace

LoopGuard::LoopGuard(Steps steps, std::int64_t bound)
    : outer_(innermost),
      started_(outer_ ? outer_->started_ : CpuSeconds()),
      share_per_step_((outer_ ? outer_->share_per_step_ : 1) / std::max<std::int64_t>(bound, 1)),
      share_done_(outer_ ? outer_->share_done_ : 0) {
  if (steps == Steps::kExactly) LimitSteps(bound);
  innermost = this;
}

LoopGuard::~LoopGuard() { innermost = outer_; }

void LoopGuard::BeginStep() {
  if (steps_++ == 0) return;
  LimitSteps(steps_);
  share_done_ += share_per_step_;
  if (CpuSeconds() - started_ > kSecondsAtAnyPace + share_done_ * kMostSeconds) {
    throw PastLimit("the loop is past the limit on time: it has not ended in ", kSecondsAtAnyPace,
                    " seconds, and its bound lets it go on for more than an hour");
  }
}

}  // namespace onnxferry::kernels
