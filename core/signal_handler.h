#pragma once

#include <csignal>
#include <cstdint>

namespace onnxferry {

// Signals belong to the program that uses the library, so we only borrow one: it has our handler
// from the first of these objects to the last, on whichever threads they live.
class SignalHandler {
 public:
  using Function = void (*)(int signal, siginfo_t* info, void* context);
  enum class When : std::uint8_t { kAlways, kUnhandled };

  SignalHandler(int signal, Function handle, When when);
  SignalHandler(const SignalHandler&) = delete;
  SignalHandler& operator=(const SignalHandler&) = delete;
  ~SignalHandler();

  // Gives the signal back at once. A handler may call this.
  static void GiveBack(int signal);

 private:
  int signal_;
  Function handle_;
};

}  // namespace onnxferry
