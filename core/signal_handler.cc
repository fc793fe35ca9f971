#include "core/signal_handler.h"

#include <mutex>

namespace onnxferry {
namespace {

struct Loan {
  int borrowers = 0;
  struct sigaction before{};
};

std::mutex mutex;
Loan loans[NSIG];

}  // namespace

SignalHandler::SignalHandler(int signal, Function handle, When when)
    : signal_(signal), handle_(handle) {
  const std::lock_guard lock(mutex);
  Loan& loan = loans[signal];
  if (loan.borrowers++ > 0) return;
  sigaction(signal, nullptr, &loan.before);
  if (when == When::kUnhandled && loan.before.sa_handler != SIG_DFL) return;
  struct sigaction ours{};
  ours.sa_sigaction = handle;
  ours.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER | SA_ONSTACK;
  sigaction(signal, &ours, nullptr);
}

SignalHandler::~SignalHandler() {
  const std::lock_guard lock(mutex);
  if (--loans[signal_].borrowers > 0) return;
  // The program may have set a handler of its own since.
  struct sigaction current{};
  sigaction(signal_, nullptr, &current);
  if (current.sa_sigaction == handle_) GiveBack(signal_);
}

void SignalHandler::GiveBack(int signal) { sigaction(signal, &loans[signal].before, nullptr); }

}  // namespace onnxferry
