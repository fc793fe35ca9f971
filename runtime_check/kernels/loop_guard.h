#pragma once

#include <cstdint>

namespace onnxferry::kernels {

// Stops a model's loop that would never end, or not for hours, by throwing `PastLimit`. A guard
// that is made while another lives on its thread stands for a loop inside that one's step.
class LoopGuard {
 public:
  enum class Steps : std::uint8_t { kExactly, kAtMost };

  LoopGuard(Steps steps, std::int64_t bound);
  LoopGuard(const LoopGuard&) = delete;
  LoopGuard& operator=(const LoopGuard&) = delete;
  ~LoopGuard();

  void BeginStep();

 private:
  LoopGuard* outer_;
  double started_;  // In CPU seconds, of the outermost loop.
  // Shares of all the work that the bounds of the outermost loop and those inside it allow.
  double share_per_step_;
  double share_done_;
  std::int64_t steps_ = 0;
};

}  // namespace onnxferry::kernels
