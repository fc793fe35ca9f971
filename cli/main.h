#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "api/options.h"

namespace onnxferry::cli {

enum ExitStatus : std::uint8_t {
  kExitDone = 0,
  kExitCheckFailed = 1,
  kExitBadInput = 2,
  kExitUnsupported = 3,
};

// What the program around the command adds to it. The Python package's script has more to offer
// than the plain binary.
struct Host {
  Runtime runtime;
};

// Runs the `onnxferry` command on the arguments after the program's name.
int Main(const std::vector<std::string>& args, const Host& host = {});

}  // namespace onnxferry::cli
