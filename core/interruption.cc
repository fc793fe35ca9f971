#include "core/interruption.h"

#include <atomic>
#include <limits>
#include <mutex>
#include <random>
#include <set>

#include <pthread.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"

namespace onnxferry {
namespace {

constexpr char kTemporaryPrefix[] = ".onnxferry-";
constexpr int kEnding = std::numeric_limits<int>::min();

std::atomic<int> delays = 0;  // How many Uninterrupted live. Negative once the process is ending.
std::atomic<int> waiting_signal = 0;

// These change only while Uninterrupted, so a handler reads them without the mutex.
std::mutex names_mutex;
std::set<const char*>& names = *new std::set<const char*>;

// The child of a fork has none of the other threads, and their files are not its to remove.
[[maybe_unused]] const int kForgetsAtFork =
    pthread_atfork([] { names_mutex.lock(); }, [] { names_mutex.unlock(); },
                   [] {
                     names.clear();
                     delays = waiting_signal = 0;
                     names_mutex.unlock();
                   });

void EndIfDue() {
  const int signal = waiting_signal;
  if (int none = 0; signal == 0 || !delays.compare_exchange_strong(none, kEnding)) return;
  for (const char* name : names) unlink(name);
  SignalHandler::GiveBack(signal);
  kill(getpid(), signal);
  _exit(128 + signal);  // The first process of a container survives its own signal.
}

SignalHandler HandlerOf(int signal) {
  const auto handle = [](int arrived, siginfo_t*, void*) {
    waiting_signal = arrived;
    EndIfDue();
  };
  return {signal, handle, SignalHandler::When::kUnhandled};
}

}  // namespace

InterruptionHandlers::InterruptionHandlers()
    : handlers_{HandlerOf(SIGHUP),  HandlerOf(SIGINT),  HandlerOf(SIGQUIT),
                HandlerOf(SIGTERM), HandlerOf(SIGPIPE), HandlerOf(SIGXFSZ)} {}

Uninterrupted::Uninterrupted() {
  const bool too_late = delays++ < 0;
  while (too_late) pause();  // NOLINT(bugprone-infinite-loop): another thread ends the process.
}

Uninterrupted::~Uninterrupted() {
  --delays;
  EndIfDue();
}

TemporaryName::TemporaryName(const std::filesystem::path& folder) {
  std::random_device random;
  path_ = folder / absl::StrCat(kTemporaryPrefix, absl::Hex(random()), absl::Hex(random()));
  const Uninterrupted uninterrupted;
  const std::lock_guard lock(names_mutex);
  names.insert(path_.c_str());
}

TemporaryName::~TemporaryName() {
  const Uninterrupted uninterrupted;
  unlink(path_.c_str());
  const std::lock_guard lock(names_mutex);
  names.erase(path_.c_str());
}

bool TemporaryName::Matches(const std::filesystem::path& path) {
  return path.filename().string().starts_with(kTemporaryPrefix);
}

}  // namespace onnxferry
