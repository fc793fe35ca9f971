// NumPy's reductions.

#include <cmath>

#include "frontend/mxnet/attrs/numpy_math.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/elementwise.h"
#include "runtime_check/references/mxnet/common/reduction.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

// The elements that go into each result, and the shape of the results.
struct Groups {
  Tensor lines;
  Shape shape;
};

Groups Group(const Tensor& x, const NumpyReduceAttrs& attrs) {
  if (x.rank() == 0) return {x.Reshaped({1, 1}), {}};
  const Ints axes = attrs.axis.value_or(kernels::AllAxes(x.rank()));
  const std::vector<bool> is_reduced = MarkAxes(x, axes);
  Groups groups = {LinesAlong(x, axes), {}};
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (!is_reduced[axis]) groups.shape.push_back(x.size(axis));
    if (is_reduced[axis] && attrs.keepdims) groups.shape.push_back(1);
  }
  return groups;
}

template <Tensor (*Reducer)(const Tensor&)>
Tensor Over(const Tensor& x, const NumpyReduceAttrs& attrs) {
  const auto [lines, shape] = Group(x, attrs);
  return Reducer(lines).Reshaped(shape);
}

Tensor All(const Tensor& x, const NumpyReduceAttrs& attrs) {
  return Over<ProductOfLines>(x.As(kBool), attrs);
}

Tensor Any(const Tensor& x, const NumpyReduceAttrs& attrs) {
  return Over<SumOfLines>(x.As(kBool), attrs);
}

DType AccumulatorType(DType in, DType out) {
  switch (in) {
    case kFloat16:
    case kBFloat16:
      return kFloat32;
    case kFloat32:
    case kFloat64:
      return in == out ? in : kFloat64;
    case kInt8:
      return kInt32;
    case kUint8:
      return kUint32;
    default:
      return kInt64;
  }
}

DType SumType(const Tensor& x, std::optional<DType> dtype) {
  if (dtype) return *dtype;
  return x.dtype() == kBool ? kInt64 : x.dtype();
}

Tensor Totals(const Tensor& lines, DType dtype, const ReleaseAttrs& release) {
  const Tensor terms = lines.As(AccumulatorType(lines.dtype(), dtype));
  return (release.is_mxnet2 ? SumOfLines(terms) : KahanSumOfLines(terms, false)).As(dtype);
}

Tensor Means(const Tensor& lines, DType dtype, const ReleaseAttrs& release, int64_t ddof = 0) {
  const Tensor count = kernels::Subtract(Tensor::Scalar(lines.size(1)), Tensor::Scalar(ddof));
  return kernels::Divide(Totals(lines, dtype, release), count.As(dtype));
}

Tensor Sum(const Tensor& x, const NumpySumAttrs& attrs) {
  const auto [lines, shape] = Group(x, attrs.over);
  return Totals(lines, SumType(x, attrs.dtype), attrs.release).Reshaped(shape);
}

Tensor Prod(const Tensor& x, const NumpySumAttrs& attrs) {
  if (x.count() == 0 && !attrs.release.is_mxnet2) return Sum(x, attrs);
  const DType dtype = SumType(x, attrs.dtype);
  return Over<ProductOfLines>(x.As(AccumulatorType(x.dtype(), dtype)), attrs.over).As(dtype);
}

Tensor Mean(const Tensor& x, const NumpySumAttrs& attrs) {
  const DType dtype = attrs.dtype.value_or(IsFloat(x.dtype()) ? x.dtype() : kFloat32);
  const auto [lines, shape] = Group(x, attrs.over);
  if (x.count() == 0 && !attrs.release.is_mxnet2) return Tensor::Zeros(dtype, shape);
  return Means(lines, dtype, attrs.release).Reshaped(shape);
}

Tensor Variance(const Tensor& x, const VarianceAttrs& attrs) {
  const auto [lines, shape] = Group(x, attrs.sum.over);
  const Tensor means = Means(lines, x.dtype(), attrs.sum.release).Reshaped({lines.size(0), 1});
  const Tensor gaps = kernels::Subtract(lines, means);
  const DType dtype = attrs.sum.dtype.value_or(x.dtype());
  return Means(kernels::Multiply(gaps, gaps), dtype, attrs.sum.release, attrs.ddof).Reshaped(shape);
}

Tensor Deviation(const Tensor& x, const VarianceAttrs& attrs) {
  return CMath<std::sqrt, std::sqrt>(Variance(x, attrs));
}

Tensors Average(const Tensor& x, const std::optional<Tensor>& weights, const AverageAttrs& attrs,
                const ReleaseAttrs& release) {
  auto [lines, shape] = Group(x, {attrs.axis});
  Tensor total = Tensor::Scalar(lines.size(1)).As(x.dtype());
  if (weights) {
    const bool is_shared = weights->rank() != x.rank();
    const Groups scales = Group(*weights, {is_shared ? std::nullopt : attrs.axis});
    lines = kernels::Multiply(lines, scales.lines);
    total = Totals(scales.lines, x.dtype(), release).Reshaped(scales.shape);
  }
  const Tensor average = kernels::Divide(Totals(lines, x.dtype(), release).Reshaped(shape), total);
  return attrs.returned ? Tensors{average, total} : Tensors{average};
}

template <bool kLargest>
Tensor Search(const Tensor& x, const NumpySearchAttrs& attrs, const ReleaseAttrs& release) {
  NumpyReduceAttrs over = {.keepdims = attrs.keepdims};
  if (attrs.axis) over.axis = Ints{*attrs.axis};
  auto [lines, shape] = Group(x, over);
  if (release.is_mxnet2 && IsFloat(x.dtype())) {
    lines = kernels::MapFloats(lines, [](auto v) {
      constexpr float kWorst = kLargest ? -INFINITY : INFINITY;
      return std::isnan(v) ? kWorst : v;
    });
  }
  const Tensor best =
      kLargest ? kernels::ArgMax(lines, 1, false) : kernels::ArgMin(lines, 1, false);
  return (release.is_mxnet2 ? best : best.As(x.dtype()).As(kInt64)).Reshaped(shape);
}

Tensor RunningSum(const Tensor& x, const CumsumAttrs& attrs) {
  const Tensor terms = x.As(SumType(x, attrs.dtype));
  if (!attrs.axis) return kernels::CumulativeSum(terms.Reshaped({x.count()}), 0);
  return kernels::CumulativeSum(terms, CheckedAxis(*attrs.axis, x.rank()));
}

constexpr Reference kNumpyReduce[] = {
    {"_np_sum", Bind<Sum>, kSummed},
    {"_npi_sum", Bind<Sum>, kSummed},
    {"_np_prod", Bind<Prod>, kSummed},
    {"_npi_prod", Bind<Prod>, kSummed},
    {"_np_cumsum", Bind<RunningSum>, kSummed},
    {"_npi_cumsum", Bind<RunningSum>, kSummed},
    {"_np_max", Bind<Over<MaxOfLines>>, kExact},
    {"_npi_max", Bind<Over<MaxOfLines>>, kExact},
    {"_np_min", Bind<Over<MinOfLines>>, kExact},
    {"_npi_min", Bind<Over<MinOfLines>>, kExact},
    {"_np_all", Bind<All>, kDiscrete},
    {"_npi_all", Bind<All>, kDiscrete},
    {"_np_any", Bind<Any>, kDiscrete},
    {"_npi_any", Bind<Any>, kDiscrete},

    {"_npi_mean", Bind<Mean>, kSummed},
    {"_npi_var", Bind<Variance>, kSummed},
    {"_npi_std", Bind<Deviation>, kSummed},
    {"_npi_average", Bind<Average>, kSummed},
    {"_npi_argmax", Bind<Search<true>>, kDiscrete},
    {"_npi_argmin", Bind<Search<false>>, kDiscrete},
};

}  // namespace

std::span<const Reference> NumpyReduceReferences() { return kNumpyReduce; }

}  // namespace onnxferry::mxnet
