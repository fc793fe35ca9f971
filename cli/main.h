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

struct Arguments;

// What the program around the command adds to it. The Python package's script has more to offer
// than the plain binary.
struct Host {
  Runtime runtime;
  std::function<void(const std::filesystem::path&, Options&)> load_operators;
  // Also reads the samples, chooses the outputs and the type, and adds what the check needs.
  std::function<SourceModel(const Arguments&, Options&)> read_pickle;
};

// Loading a pickle runs its code, so only its name can make a file one, and never its content.
bool NamesPickle(const std::filesystem::path& model);

// Runs the `onnxferry` command on the arguments after the program's name.
int Main(const std::vector<std::string>& args, const Host& host = {});

}  // namespace onnxferry::cli
