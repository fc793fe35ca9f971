#pragma once

// Bilinear reads of images [batch, channels, height, width]. Both need opset 16.

#include <cstdint>

#include "onnx_emit/ops.h"

namespace onnxferry {

// `grid` is [batch, rows, columns, 2]: an x and a y that run from -1 at the centre of the first
// pixel to 1 at that of the last. The image is surrounded by zeros.
Value SampleGrid(Value x, Value grid);

// What surrounds an image.
enum class Surround : std::uint8_t { kZeros, kEdge };

// `ys` and `xs` are [batch, rows, columns], and count pixels from the centre of the first.
Value SamplePixels(Value x, Value ys, Value xs, Surround surround);

}  // namespace onnxferry
