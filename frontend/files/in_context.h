#pragma once

#include <string>

#include "core/error.h"
#include "core/limits.h"

namespace onnxferry {

// Calls `read`, and names the file or the part of it in any error.
template <typename Read>
auto InContext(const std::string& context, const Read& read) {
  try {
    return read();
  } catch (...) {
    RethrowWithin(context);
  }
}

}  // namespace onnxferry
