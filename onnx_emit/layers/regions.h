#pragma once

// ONNX's operators that pool regions of images [batch, channels, height, width]. `images` [regions]
// says which image each region is in, and `corners` [regions, 4] are left, top, right and bottom,
// in pixels. Each gives nothing where the opset or ONNX Runtime lacks what is asked.

#include <optional>

#include "onnx_emit/ops.h"

namespace onnxferry {

// Averages `samples` squared bilinear samples in each bin, or one for each pixel if that is 0.
// With `half_pixel`, a pixel's centre is at one half. Without, regions are at least a pixel large.
std::optional<Value> TryRoiAlign(Value x, Value images, Value corners, const Ints& bins,
                                 int64_t samples, bool half_pixel);

std::optional<Value> TryMaxRoiPool(Value x, Value images, Value corners, const Ints& bins);

}  // namespace onnxferry
