#pragma once

#include <string>

#include "cli/arguments.h"

namespace onnxferry::cli {

struct Assignment {
  std::string name;  // Empty if the text has no "NAME=".
  std::string value;
};
Assignment SplitAssignment(const std::string& text);

// Reads the files that the arguments name, too.
Options OptionsOf(const Arguments& arguments, const Host& host);

}  // namespace onnxferry::cli
