#pragma once

// Values that are drawn anew in each run, and in each turn of a loop.

#include "onnx_emit/ops.h"

namespace onnxferry {

// Strictly between 0 and 1. These two give float32 or float64.
Value RandomUniform(Builder& builder, DType dtype, const Sizes& shape);
// With mean 0 and deviation 1.
Value RandomNormal(Builder& builder, DType dtype, const Sizes& shape);
// With scale 1. The positive `concentration` broadcasts to `shape`, and gives the dtype.
Value RandomGamma(Value concentration, const Sizes& shape);

}  // namespace onnxferry
