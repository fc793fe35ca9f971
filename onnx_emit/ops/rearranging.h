#pragma once

// What the passes share with the operators that reshape and transpose.

#include <optional>

#include "onnx_emit/value.h"

namespace onnxferry {

// A Transpose node's `perm`, or ONNX's default for it.
Ints PermutationOf(const Node& transpose);

// Spells the shape with ONNX's codes (0 keeps a size, -1 infers one) if that makes it a constant.
// Neither `x` nor the shape may be empty.
std::optional<Sizes> AsConstantCodes(Value x, Sizes shape);

}  // namespace onnxferry
