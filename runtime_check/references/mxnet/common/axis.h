#pragma once

#include "core/error.h"
#include "core/shape.h"

namespace onnxferry::mxnet {

// An axis that may count from the end, counted from the start.
inline int64_t CheckedAxis(int64_t axis, int64_t rank) {
  Require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return axis < 0 ? axis + rank : axis;
}

}  // namespace onnxferry::mxnet
