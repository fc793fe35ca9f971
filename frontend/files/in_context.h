#pragma once

#include <string>

#include "core/error.h"

namespace onnxferry {

// Calls `read`, and names the file or the part of it in any error.
template <typename Read>
auto InContext(const std::string& context, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw error.Within(context);
  }
}

}  // namespace onnxferry
