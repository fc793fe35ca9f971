#pragma once

#include <vector>

#include "frontend/mxnet/attrs/slicing.h"
#include "runtime_check/kernels/movement.h"

namespace onnxferry::mxnet {

// The positions that a slice takes along each axis of `shape`.
std::vector<kernels::Range> SliceRanges(const Shape& shape, const SliceAttrs& attrs);

Tensors SplitAt(const Tensor& x, const SplitAttrs& attrs);

// The k-th diagonal of the two axes, as a new last axis.
Tensor Diagonal(const Tensor& x, const DiagAttrs& attrs);

// A square matrix with the last axis of x on its k-th diagonal, for each index of the other axes.
Tensor DiagonalMatrix(const Tensor& x, int64_t k);

}  // namespace onnxferry::mxnet
