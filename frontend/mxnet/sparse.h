#pragma once

#include "core/tensor.h"

namespace onnxferry::mxnet {

// Each gives the dense form of one of MXNet's sparse arrays. The parts' shapes are checked at
// once, and their indices when the elements are asked for.

// `values` holds the rows that `rows` numbers. The others are zero.
LazyTensor FromRowSparse(const Shape& shape, const LazyTensor& values, const LazyTensor& rows);

LazyTensor FromCompressedRows(const Shape& shape, const LazyTensor& values,
                              const LazyTensor& row_starts, const LazyTensor& columns);

}  // namespace onnxferry::mxnet
