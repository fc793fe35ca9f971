#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace onnxferry::cli {

enum ExitStatus : std::uint8_t {
  kExitDone = 0,
  kExitCheckFailed = 1,
  kExitBadInput = 2,
  kExitUnsupported = 3,
};

// Runs the `onnxferry` command on the arguments after the program's name.
int Main(const std::vector<std::string>& args);

}  // namespace onnxferry::cli
