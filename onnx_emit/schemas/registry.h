#pragma once

// ONNX's registry of schemas, filled one operator at a time. Making all of them takes longer than
// exporting a small model.

#include <string>

#include "onnx/defs/schema.h"
#include "onnx_emit/protos.h"

namespace onnxferry {

// The newest version of the operator that is not above `version`, or null.
const onnx::OpSchema* RegisteredSchema(const std::string& op, int version,
                                       const std::string& domain = "");

// Runs ONNX's checker and its strict shape inference, and refuses what they reject.
void RunOnnxChecker(const onnx::ModelProto& model);

}  // namespace onnxferry
