#pragma once

// Determinants of the square float matrices in the last two axes.

#include "onnx_emit/ops.h"

namespace onnxferry {

Value Determinant(Value x);

// The form that neither overflows nor vanishes for a large matrix.
struct SignedLog {
  Value sign;
  Value log_magnitude;
};
SignedLog LogDeterminant(Value x);

}  // namespace onnxferry
