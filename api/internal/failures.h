#pragma once

// The messages of a refused export and of a failed check.

#include <string>

#include "api/report.h"

namespace onnxferry {

// Lists all of the report's blockers at once. OK if there are none.
absl::Status BlockedStatus(const Report& report);

// Names the first wrong node of the ONNX model `what`. OK if the report's check passed.
absl::Status CheckStatus(const Report& report, const std::string& what);

}  // namespace onnxferry
