// NumPy's norms of vectors and matrices.

#include "frontend/mxnet/attrs/numpy_norm.h"

#include <algorithm>
#include <cmath>

#include "runtime_check/kernels/factorizations.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/formulas.h"
#include "runtime_check/references/mxnet/common/reduction.h"

namespace onnxferry::mxnet {
namespace {

// MXNet's reducer `nrmlp`.
double ScaledNorm(std::span<const double> line, double order) {
  auto power = [](double base, double p) { return base == 0 ? 0 : std::pow(base, p); };
  if (order == 0) return std::ranges::count_if(line, [](double v) { return v != 0; });
  double sum = 0;
  double scale = 0;
  for (double v : line) {
    if (v == 0) continue;
    if (scale < std::abs(v)) {
      sum = sum * power(scale / std::abs(v), order) + 1;
      scale = std::abs(v);
    } else {
      sum += power(std::abs(v) / scale, order);
    }
  }
  return scale * power(sum, 1 / order);
}

Tensor NormOfLines(const Tensor& lines, double order) {
  return ReduceEachLine(lines,
                        [=](std::span<const double> line) { return ScaledNorm(line, order); });
}

Tensor SpectralNorm(const Tensor& x, const NumpyNormAttrs& attrs, const Ints& axes) {
  const Tensor lines = LinesAlong(x, axes);
  const Tensor matrices = lines.Reshaped({lines.size(0), x.size(axes[0]), x.size(axes[1])});
  const Tensor values = LinesAlong(kernels::Svd(matrices)[1], {1});
  if (attrs.flag == NumpyNormAttrs::kNuclear) return SumOfLines(values).As(x.dtype());
  return kernels::Pick(values, 1, attrs.ord > 0 ? 0 : values.size(1) - 1).As(x.dtype());
}

// The largest or smallest sum of magnitudes, among columns for orders ±1 and otherwise among rows.
Tensor InducedNorm(const Tensor& x, double order, const Ints& axes) {
  const bool columns = std::abs(order) == 1;
  const Tensor sums = kernels::Reduce(Magnitude(x), kernels::Reduction::kSum,
                                      {CheckedAxis(axes[!columns], x.rank())}, true);
  return (order > 0 ? MaxOfLines
                    : MinOfLines)(LinesAlong(sums, {CheckedAxis(axes[columns], x.rank())}));
}

Tensor NumpyNorm(const Tensor& x, const NumpyNormAttrs& attrs) {
  const bool flattened = attrs.flag == NumpyNormAttrs::kFlattened;
  Ints axes = kernels::AllAxes(x.rank());
  if (!flattened && x.rank() > 2) axes.erase(axes.begin(), axes.end() - 2);
  if (attrs.axis) axes = *attrs.axis;

  const std::vector<bool> is_reduced = MarkAxes(x, axes);
  Ints reduced;
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (is_reduced[axis]) reduced.push_back(axis);
    if (attrs.keepdims || !is_reduced[axis]) shape.push_back(is_reduced[axis] ? 1 : x.size(axis));
  }
  const bool euclidean =
      flattened || (axes.size() == 2 && attrs.flag == NumpyNormAttrs::kFrobenius);
  if (axes.size() == 2 && !euclidean) {
    const bool is_spectral = std::abs(attrs.ord) == 2;
    return (is_spectral ? SpectralNorm(x, attrs, reduced) : InducedNorm(x, attrs.ord, axes))
        .Reshaped(shape);
  }
  return NormOfLines(LinesAlong(x, reduced), euclidean ? 2 : attrs.ord).Reshaped(shape);
}

constexpr Reference kNumpyNorm[] = {
    {"_npi_norm", Bind<NumpyNorm>, Agreement::kSummed},
};

}  // namespace

std::span<const Reference> NumpyNormReferences() { return kNumpyNorm; }

}  // namespace onnxferry::mxnet
