#pragma once

// What must be done before Ctrl-C, SIGTERM and their like end the process. A signal that the
// program handles or ignores is left to it.

#include <array>
#include <filesystem>

#include "core/signal_handler.h"

namespace onnxferry {

class InterruptionHandlers {
 public:
  InterruptionHandlers();

 private:
  std::array<SignalHandler, 6> handlers_;
};

// Such a signal waits until this object is gone. A signal mask would hold back only one thread.
class Uninterrupted {
 public:
  Uninterrupted();
  ~Uninterrupted();

 private:
  InterruptionHandlers handlers_;
};

// A fresh, hidden name in a folder. Its file is removed with this object, or by such a signal.
// Create the file while Uninterrupted.
class TemporaryName {
 public:
  explicit TemporaryName(const std::filesystem::path& folder);
  ~TemporaryName();

  const std::filesystem::path& path() const { return path_; }
  static bool Matches(const std::filesystem::path& path);

 private:
  InterruptionHandlers handlers_;
  std::filesystem::path path_;
};

}  // namespace onnxferry
