#pragma once

#include <optional>

#include "onnx_emit/value.h"

namespace onnxferry {

// Spells the shape with ONNX's codes (0 keeps a size, -1 infers one) if that makes it a constant.
// Neither `x` nor the shape may be empty.
std::optional<Sizes> AsConstantCodes(Value x, Sizes shape);

}  // namespace onnxferry
