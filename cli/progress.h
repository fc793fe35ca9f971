#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <thread>

namespace onnxferry::cli {

// While it lives, one line on stderr shows how far the work has come. The line appears only on a
// terminal and once the work has proved long, and it is erased at the end.
class ProgressBar {
 public:
  ProgressBar();

  // For Options::progress. It must not be called after the bar is gone.
  std::function<bool(double)> Listener();

 private:
  void DrawUntil(const std::stop_token& stop) const;

  std::atomic<double> share_checked_ = -1;  // Negative until the check starts.
  // Reading, writing and one large layer report nothing for long, so the line has its own clock.
  std::jthread painter_;
};

}  // namespace onnxferry::cli
