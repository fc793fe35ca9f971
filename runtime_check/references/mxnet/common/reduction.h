#pragma once

// MXNet's reducers, for the classic and the NumPy operators. Each keeps the dtype.

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/tensor.h"

namespace onnxferry::mxnet {

// For each axis of x, whether it is listed. Rejects one that is out of range, or listed twice.
std::vector<bool> MarkAxes(const Tensor& x, const Ints& axes);
// A matrix with one row for each result of a reduction over `axes`.
Tensor LinesAlong(const Tensor& x, const Ints& axes);

using LineReducer = absl::FunctionRef<double(std::span<const double> line)>;

// These reduce the last axis of a matrix.
Tensor ReduceEachLine(const Tensor& lines, LineReducer reducer);
Tensor SumOfLines(const Tensor& lines);
Tensor MeanOfLines(const Tensor& lines);
Tensor ProductOfLines(const Tensor& lines);
Tensor MaxOfLines(const Tensor& lines);
Tensor MinOfLines(const Tensor& lines);
// The sum of mshadow_op.h, whose compensation turns into NaN once the total is infinite.
Tensor KahanSumOfLines(const Tensor& lines, bool skips_nan);
Tensor EuclideanNormOfLines(const Tensor& lines);

}  // namespace onnxferry::mxnet
