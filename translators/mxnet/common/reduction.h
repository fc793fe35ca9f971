#pragma once

// MXNet's reductions, for the classic and the NumPy operators. Each takes any dtype and keeps it:
// integers wrap, and booleans saturate. Axes ascend from 0.

#include "onnx_emit/ops.h"

namespace onnxferry::mxnet {

// Makes axes count from the start, and sorts them. Rejects one that is listed twice.
Ints SortedAxes(Value x, Ints axes);
// The number of elements that a reduction over `axes` combines.
Size CountAlong(Value x, const Ints& axes);

Value SumOver(Value x, const Ints& axes, bool keepdims);
Value MeanOver(Value x, const Ints& axes, bool keepdims);
Value ProductOver(Value x, const Ints& axes, bool keepdims);
Value MaxOver(Value x, const Ints& axes, bool keepdims);
Value MinOver(Value x, const Ints& axes, bool keepdims);

// The sum inside nansum, norm and moments. It is Kahan's, with no guard for infinities: once the
// total is infinite, the next term makes it NaN. `counts`, if given, marks the terms to add.
Value KahanSumOver(Value x, const Ints& axes, bool keepdims, Value counts = {});
// The root of the sum of squares, scaled so that no square overflows or vanishes.
Value EuclideanNormOver(Value x, const Ints& axes, bool keepdims);

}  // namespace onnxferry::mxnet
