// NumPy's norms of vectors and matrices.

#include "frontend/mxnet/attrs/numpy_norm.h"

#include <cmath>

#include "onnx_emit/layers.h"
#include "onnx_emit/linalg/spectra.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/reduction.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Scales by the largest magnitude, and skips zeros even for a negative order. That scaling turns a
// second infinity into NaN.
Value VectorNorm(Value x, double order, const Ints& axes) {
  if (order == 2) return EuclideanNormOver(x, axes, true);
  auto count = [&](Value marks) { return ReduceSum(Cast(marks, x.dtype()), axes, true); };
  if (order == 0) return count(x != 0);
  const Value peak = ReduceMaxOrNaN(Abs(x), axes, true);
  const Value total = ReduceSum(Where(x == 0, 0, Pow(Abs(x) / peak, order)), axes, true);
  return Where((peak == 0) | (count(IsInf(x)) == 1), peak, peak * Pow(total, 1 / order));
}

Value SpectralNorm(Value x, const NumpyNormAttrs& attrs, const Ints& axes) {
  const Value matrices = MoveAxis(MoveAxis(x, axes[1], -1), axes[0], -2);
  const Value values = DecomposeSvd(Cast(matrices, kFloat64)).values;
  const auto extreme = attrs.ord > 0 ? ReduceMax : ReduceMin;
  const auto reduce = attrs.flag == NumpyNormAttrs::kNuclear ? ReduceSum : extreme;
  return Unsqueeze(reduce(values, {-1}, false), axes);
}

Value MatrixNorm(Value x, const NumpyNormAttrs& attrs, Ints axes) {
  if (attrs.flag == NumpyNormAttrs::kFrobenius) {
    return EuclideanNormOver(x, SortedAxes(x, axes), true);
  }
  if (std::abs(attrs.ord) == 2) return SpectralNorm(x, attrs, SortedAxes(x, axes));
  if (std::abs(attrs.ord) != 1) std::swap(axes[0], axes[1]);
  const Value sums = SumOver(Abs(x), {x.Axis(axes[0])}, true);
  return (attrs.ord > 0 ? MaxOver : MinOver)(sums, {x.Axis(axes[1])}, true);
}

Value NumpyNorm(Value x, const NumpyNormAttrs& attrs) {
  if (!IsFloat(x.dtype())) {
    Refuse("MXNet truncates each step of an integer norm; cast the input to a float type first");
  }
  const bool flattened = attrs.flag == NumpyNormAttrs::kFlattened;
  const int64_t first = flattened ? 0 : std::max<int64_t>(x.rank() - 2, 0);
  const Ints axes = attrs.axis.value_or(AxisRange(first, x.rank()));
  Require(flattened || axes.size() <= 2, "a norm takes one axis or two");
  const Value norm = flattened || axes.size() != 2
                         ? VectorNorm(WidenHalf(x), flattened ? 2 : attrs.ord, SortedAxes(x, axes))
                         : MatrixNorm(WidenHalf(x), attrs, axes);
  return Cast(attrs.keepdims ? norm : Squeeze(norm, SortedAxes(x, axes)), x.dtype());
}

constexpr Translator kNumpyNorm[] = {
    {"_npi_norm", Bind<NumpyNorm>},
};

}  // namespace

std::span<const Translator> NumpyNormTranslators() { return kNumpyNorm; }

}  // namespace onnxferry::mxnet
