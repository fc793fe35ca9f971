#pragma once

// Reductions that give one result in every runtime. ONNX leaves open what those of ops.h do with a
// NaN or with an integer that overflows: ONNX Runtime skips the one, and saturates the other.

#include "onnx_emit/ops.h"

namespace onnxferry {

// Moves `axes`, which ascend from 0, behind the others and merges them into one.
Value MergeAxesLast(Value x, const Ints& axes);

// Integers wrap. The axes ascend from 0.
Value WrappingSum(Value x, const Ints& axes, bool keepdims = false);
Value WrappingProduct(Value x, const Ints& axes, bool keepdims = false);

// A NaN wins, and so does the first of equals.
Value ReduceMaxOrNaN(Value x, const Ints& axes, bool keepdims = false);
Value ReduceMinOrNaN(Value x, const Ints& axes, bool keepdims = false);
Value ArgMaxOrNaN(Value x, int64_t axis, bool keepdims = false);
Value ArgMinOrNaN(Value x, int64_t axis, bool keepdims = false);

// These give bool, and count whatever is not zero as true.
Value ReduceAny(Value x, const Ints& axes, bool keepdims = false);
Value ReduceAll(Value x, const Ints& axes, bool keepdims = false);

}  // namespace onnxferry
