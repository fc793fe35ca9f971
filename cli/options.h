#pragma once

#include <string>

#include "cli/arguments.h"

namespace onnxferry::cli {

struct Assignment {
  std::string name;  // Empty if the text has no "NAME=".
  std::string value;
};
Assignment SplitAssignment(const std::string& text);

struct Job {
  Model model;
  Options options;
};
// Reads the files that the arguments name, too.
Job JobOf(const Arguments& arguments, const Host& host);

}  // namespace onnxferry::cli
