// Sums, products, extremes and norms over axes.

#include "frontend/mxnet/attrs/reduce.h"

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/formulas.h"
#include "runtime_check/references/mxnet/common/reduction.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

template <Tensor (*Reducer)(const Tensor&)>
Tensor Over(const Tensor& x, const ReduceAttrs& attrs) {
  const Ints listed = attrs.axis.empty() ? kernels::AllAxes(x.rank()) : attrs.axis;
  const bool excludes = attrs.exclude && !attrs.axis.empty();
  Ints axes;
  Shape shape;
  const std::vector<bool> is_listed = MarkAxes(x, listed);
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool is_reduced = is_listed[axis] != excludes;
    if (is_reduced) axes.push_back(axis);
    if (!is_reduced || attrs.keepdims) shape.push_back(is_reduced ? 1 : x.size(axis));
  }
  if (shape.empty() && !attrs.keepdims) shape = {1};
  return Reducer(LinesAlong(x, axes)).Reshaped(shape);
}

Tensor NanSum(const Tensor& lines) { return KahanSumOfLines(lines, true); }

Tensor NanProduct(const Tensor& lines) {
  return ProductOfLines(kernels::Where(IsNaN(lines), Tensor::Full(lines.dtype(), {}, 1), lines));
}

Tensor TaxicabNorm(const Tensor& lines) { return KahanSumOfLines(Magnitude(lines), false); }

Tensor Norm(const Tensor& x, const NormAttrs& attrs) {
  const auto norm = attrs.ord == 1 ? Over<TaxicabNorm> : Over<EuclideanNormOfLines>;
  if (attrs.out_dtype.value_or(x.dtype()) == x.dtype()) return norm(x, attrs.over);
  return norm(x.As(IsFloat(x.dtype()) ? kFloat64 : kInt64), attrs.over).As(*attrs.out_dtype);
}

Tensor KahanMean(const Tensor& lines) {
  const Tensor count = Tensor::Scalar(lines.size(1)).As(lines.dtype());
  return kernels::Divide(KahanSumOfLines(lines, false), count);
}

Tensors Moments(const Tensor& x, const MomentsAttrs& attrs) {
  const Tensor deviation = kernels::Subtract(x, Over<KahanMean>(x, {attrs.over.axis, true}));
  return {Over<KahanMean>(x, attrs.over),
          Over<KahanMean>(kernels::Multiply(deviation, deviation), attrs.over)};
}

constexpr Reference kReduce[] = {
    {"sum", Bind<Over<SumOfLines>>, kSummed},      {"mean", Bind<Over<MeanOfLines>>, kSummed},
    {"prod", Bind<Over<ProductOfLines>>, kSummed}, {"max", Bind<Over<MaxOfLines>>, kExact},
    {"min", Bind<Over<MinOfLines>>, kExact},       {"nansum", Bind<Over<NanSum>>, kSummed},
    {"nanprod", Bind<Over<NanProduct>>, kSummed},  {"norm", Bind<Norm>, kSummed},
    {"moments", Bind<Moments>, kSummed},
};

}  // namespace

std::span<const Reference> ReduceReferences() { return kReduce; }

}  // namespace onnxferry::mxnet
