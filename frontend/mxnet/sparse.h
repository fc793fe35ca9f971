#pragma once

#include "core/tensor.h"

namespace onnxferry::mxnet {

// Each gives the dense form of one of MXNet's sparse arrays. Its indices are read and checked at
// once, and its values when the elements are asked for.

// `values` holds the rows that `rows` numbers. The others are zero.
LazyTensor FromRowSparse(const Shape& shape, const LazyTensor& values, const LazyTensor& rows);

LazyTensor FromCompressedRows(const Shape& shape, const LazyTensor& values,
                              const LazyTensor& row_starts, const LazyTensor& columns);

}  // namespace onnxferry::mxnet
