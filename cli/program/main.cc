#include "cli/main.h"

#include <csignal>

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails as on a full disk.
  return onnxferry::cli::Main({argv + 1, argv + argc});
}
