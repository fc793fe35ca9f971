#pragma once

#include "onnx_emit/ops.h"

namespace onnxferry::sklearn {

// For x [N, F] and one ascending row of `edges` [F, K] for each column: how many of them are at
// most x, or below it. Rows that are too short end in NaN. A binary search, so memory does not grow
// with K.
Value CountAtMost(Value x, Value edges);
Value CountBelow(Value x, Value edges);

// For `positions` [N, F] and `table` [F, K, ...]: each column's own entries, as [N, F, ...].
Value LookUp(Value table, Value positions);

}  // namespace onnxferry::sklearn
