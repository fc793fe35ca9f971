#include "runtime_check/references/mxnet/common/reduction.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/formulas.h"

namespace onnxferry::mxnet {

using kernels::Reduction;

std::vector<bool> MarkAxes(const Tensor& x, const Ints& axes) {
  std::vector<bool> is_listed(x.rank());
  for (int64_t axis : axes) {
    auto mark = is_listed[CheckedAxis(axis, x.rank())];
    Require(!mark, "axis ", axis, " is listed twice");
    mark = true;
  }
  return is_listed;
}

Tensor LinesAlong(const Tensor& x, const Ints& axes) {
  const std::vector<bool> is_reduced = MarkAxes(x, axes);
  Ints order = kernels::AllAxes(x.rank());
  std::ranges::stable_partition(order, [&](int64_t axis) { return !is_reduced[axis]; });
  Shape matrix = {1, 1};
  for (int64_t axis : order) matrix[is_reduced[axis] ? 1 : 0] *= x.size(axis);
  return kernels::Transpose(x, order).Reshaped(matrix);
}

Tensor ReduceEachLine(const Tensor& lines, LineReducer reducer) {
  const Tensor wide = lines.As(kFloat64);
  std::vector<double> results(lines.size(0));
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = reducer(wide.values<double>().subspan(i * lines.size(1), lines.size(1)));
  }
  return Tensor::Vector(results).As(lines.dtype());
}

Tensor SumOfLines(const Tensor& lines) { return Reduce(lines, Reduction::kSum, {1}, false); }

Tensor MeanOfLines(const Tensor& lines) {
  if (IsFloat(lines.dtype())) return Reduce(lines, Reduction::kMean, {1}, false);
  return kernels::Divide(SumOfLines(lines), Tensor::Scalar(lines.size(1)).As(lines.dtype()));
}

Tensor ProductOfLines(const Tensor& lines) {
  return Reduce(lines, Reduction::kProduct, {1}, false);
}
Tensor MaxOfLines(const Tensor& lines) { return Reduce(lines, Reduction::kMax, {1}, false); }
Tensor MinOfLines(const Tensor& lines) { return Reduce(lines, Reduction::kMin, {1}, false); }

Tensor KahanSumOfLines(const Tensor& lines, bool skips_nan) {
  if (!IsFloat(lines.dtype())) return SumOfLines(lines);
  const double highest = Highest(lines.dtype());
  return ReduceEachLine(lines, [&](std::span<const double> line) {
    double total = 0;
    double rounded = 0;  // What overflows is the running sum, without its compensation.
    for (double term : line) {
      if (skips_nan && std::isnan(term)) continue;
      total = std::abs(rounded) > highest ? NAN : total + term;
      rounded = lines.dtype() == kFloat64 ? total : static_cast<float>(rounded + term);
    }
    return total;
  });
}

Tensor EuclideanNormOfLines(const Tensor& lines) {
  const bool truncates = !IsFloat(lines.dtype());
  auto squared_ratio = [=](double a, double b) {
    const double ratio = truncates ? std::trunc(a / b) : a / b;
    return ratio * ratio;
  };
  return ReduceEachLine(Magnitude(lines), [&](std::span<const double> line) {
    double scale = 0;
    double squares = 0;
    for (double a : line) {
      if (scale < a) {
        squares = 1 + squares * squared_ratio(scale, a);
        scale = a;
      } else if (a != 0) {
        squares += squared_ratio(a, scale);
      }
    }
    return scale * std::sqrt(squares);
  });
}

}  // namespace onnxferry::mxnet
