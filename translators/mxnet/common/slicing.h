#pragma once

#include "frontend/mxnet/attrs/slicing.h"
#include "onnx_emit/ops.h"

namespace onnxferry::mxnet {

// Python's x[begin:end:step] on the leading axes.
Value SliceLeadingAxes(Value x, const SliceAttrs& attrs);

// `sections` parts, of which the first few are one longer, or parts that start at `indices`.
Values SplitAt(Value x, const SplitAttrs& attrs);

// The k-th diagonal of the two axes, as a new last axis.
Value Diagonal(Value x, const DiagAttrs& attrs);

// A square matrix with the last axis of x on its k-th diagonal, for each index of the other axes.
Value DiagonalMatrix(Value x, int64_t k);

}  // namespace onnxferry::mxnet
