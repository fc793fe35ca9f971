#include "cli/progress.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <string>
#include <string_view>

#include <sys/ioctl.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"

namespace onnxferry::cli {
namespace {

constexpr std::chrono::milliseconds kPatience(500);
constexpr std::chrono::milliseconds kFrame(100);
constexpr int kCells = 30;
constexpr char kEraseRestOfLine[] = "\x1b[K";

bool CanRedraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && std::string_view(terminal) == "dumb");
}

// A line that wrapped could not be redrawn.
std::string CutToTerminal(const std::string& line) {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? line.substr(0, size.ws_col - 1) : line;
}

std::string Line(double share_checked, std::chrono::seconds elapsed) {
  if (share_checked < 0) return absl::StrCat("translating  ", elapsed.count(), " s");
  // Further samples may follow the planned ones.
  const int percent = std::min(99, static_cast<int>(share_checked * 100));
  std::string bar(percent * kCells / 100, '#');
  bar.resize(kCells, '.');
  return absl::StrCat("checking [", bar, "] ", percent, "%  ", elapsed.count(), " s");
}

}  // namespace

ProgressBar::ProgressBar() {
  if (!CanRedraw()) return;
  painter_ = std::jthread([this](const std::stop_token& stop) { DrawUntil(stop); });
}

std::function<bool(double)> ProgressBar::Listener() {
  return [this](double share) {
    share_checked_ = share;
    return true;
  };
}

void ProgressBar::DrawUntil(const std::stop_token& stop) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  const auto stops_within = [&](std::chrono::milliseconds time) {
    return alarm.wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
  };

  const auto start = std::chrono::steady_clock::now();
  if (stops_within(kPatience)) return;
  do {
    const auto elapsed =
        std::chrono::round<std::chrono::seconds>(std::chrono::steady_clock::now() - start);
    std::cerr << absl::StrCat("\r", CutToTerminal(Line(share_checked_, elapsed)), kEraseRestOfLine);
  } while (!stops_within(kFrame));
  std::cerr << absl::StrCat("\r", kEraseRestOfLine);
}

}  // namespace onnxferry::cli
