#pragma once

#include <span>
#include <string>

#include "onnx_emit/ops.h"

namespace onnxferry {

// NumPy's einsum, on operands of one dtype. It is written out as matrix products, which every
// runtime has and runs fast, from left to right.
Value Einsum(const std::string& equation, std::span<const Value> operands);

}  // namespace onnxferry
