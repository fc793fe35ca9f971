#pragma once

#include <vector>

#include "api/options.h"

namespace onnxferry {

// Runs the file on inputs that the model rejects, and says what it does with them.
Strings NotesOnRejected(const OnnxModel& onnx, const std::vector<RejectedSample>& rejected);

}  // namespace onnxferry
