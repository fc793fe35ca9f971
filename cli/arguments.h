#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/main.h"

namespace onnxferry::cli {

enum class Command : std::uint8_t { kExport, kInspect, kCheck, kRun, kCoverage };

// The command line as it was typed. An empty string is an option that was left out.
struct Arguments {
  Command command = Command::kExport;
  std::string model;
  std::string onnx_file;
  std::string out;
  std::string params;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> ignored_attributes;
  std::string dtype;
  std::vector<std::string> operator_files;
  int threads = 0;
  bool fast_int8 = false;
  std::vector<std::string> renames, layouts, means, stds, constants;
  std::optional<int> opset;
  bool no_ml_domain = false;
  bool external_data = false;
  std::vector<std::string> samples;
  std::string expect;
  bool runtime = false;
  uint64_t seed = 0;
  bool no_check = false;
  std::string report;
  bool quiet = false;
  std::string format = "table";
};

// Where there is nothing to run, prints the help, the version or the mistake and gives a status.
std::variant<Arguments, ExitStatus> ParseArguments(const std::vector<std::string>& args);

}  // namespace onnxferry::cli
