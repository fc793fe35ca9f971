#pragma once

#include "onnx_emit/ops.h"

namespace onnxferry::sklearn {

// Where each element of x stands in the vector `categories`, or their count if it is not among
// them. Numbers compare by value, and NaN is a category like any other.
Value PositionIn(Value x, const Tensor& categories);

}  // namespace onnxferry::sklearn
