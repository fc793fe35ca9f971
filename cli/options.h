#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "api/report.h"
#include "cli/arguments.h"

namespace onnxferry::cli {

struct Assignment {
  std::string name;  // Empty if the text has no "NAME=".
  std::string value;
};
Assignment SplitAssignment(const std::string& text);

Format FormatNamed(const std::string& name);

// The files that the command line names to be read.
std::vector<std::filesystem::path> NamedFiles(const Arguments& arguments);

struct Job {
  Model model;
  Options options;
};
// Reads the files that the arguments name, too.
Job JobOf(const Arguments& arguments, const Host& host);

}  // namespace onnxferry::cli
