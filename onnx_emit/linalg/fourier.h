#pragma once

#include "onnx_emit/ops.h"

namespace onnxferry {

enum class Turn : std::int8_t { kForward = -1, kInverse = 1 };

// The discrete Fourier transform of x [rows, n, 2], whose last axis holds real and imaginary parts.
// Neither direction divides by n, which must be known.
Value Fourier(Value x, Turn turn);

}  // namespace onnxferry
