#pragma once

#include "onnx_emit/value.h"

namespace onnxferry {

// Repeats each element `times` times along the axis. In a batch of images, that is a Resize.
Value RepeatAlong(Value x, int64_t axis, const Size& times);

}  // namespace onnxferry
