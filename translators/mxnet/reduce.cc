// Sums, products, extremes and norms over axes.

#include "frontend/mxnet/attrs/reduce.h"

#include <algorithm>
#include <iterator>

#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/mxnet/common/reduction.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Ints ReducedAxes(Value x, const ReduceAttrs& attrs) {
  if (attrs.axis.empty()) return AxisRange(0, x.rank());
  Ints listed = SortedAxes(x, attrs.axis);
  if (!attrs.exclude) return listed;
  Ints others;
  std::ranges::set_difference(AxisRange(0, x.rank()), listed, std::back_inserter(others));
  return others;
}

// Reducing every axis leaves shape (1,), even in NumPy mode.
template <Value (*Reduction)(Value, const Ints&, bool)>
Value Reduce(Value x, const ReduceAttrs& attrs) {
  const Value result = Reduction(x, ReducedAxes(x, attrs), attrs.keepdims);
  return result.rank() == 0 && !attrs.keepdims ? Unsqueeze(result, {0}) : result;
}

Value NanSum(Value x, const Ints& axes, bool keepdims) {
  return KahanSumOver(x, axes, keepdims, !IsNaN(x));
}

Value NanProduct(Value x, const Ints& axes, bool keepdims) {
  return ProductOver(IsFloat(x.dtype()) ? Where(IsNaN(x), 1, x) : x, axes, keepdims);
}

Value TaxicabNorm(Value x, const Ints& axes, bool keepdims) {
  return KahanSumOver(x.dtype() == kBool ? x : Magnitude(x), axes, keepdims);
}

Value Norm(Value x, const NormAttrs& attrs) {
  const DType dtype = attrs.out_dtype.value_or(x.dtype());
  if (dtype != x.dtype()) {
    // Only safe accumulation can change the dtype, and it sums in a wider type.
    x = Cast(x, IsFloat(x.dtype()) ? kFloat64 : kInt64);
  }
  const auto norm = attrs.ord == 1 ? Reduce<TaxicabNorm> : Reduce<EuclideanNormOver>;
  return Cast(norm(x, attrs.over), dtype);
}

Value KahanMean(Value x, const Ints& axes, bool keepdims) {
  const Value count = Cast(x.builder().Scalar(CountAlong(x, axes)), x.dtype());
  return Quotient(KahanSumOver(x, axes, keepdims), count);
}

Values Moments(Value x, const MomentsAttrs& attrs) {
  const Value deviation = RequireNumbers(x) - KahanMean(x, ReducedAxes(x, attrs.over), true);
  return {Reduce<KahanMean>(x, attrs.over), Reduce<KahanMean>(deviation * deviation, attrs.over)};
}

constexpr Translator kReduce[] = {
    {"sum", Bind<Reduce<SumOver>>},
    {"mean", Bind<Reduce<MeanOver>>},
    {"prod", Bind<Reduce<ProductOver>>},
    {"max", Bind<Reduce<MaxOver>>},
    {"min", Bind<Reduce<MinOver>>},
    {"nansum", Bind<Reduce<NanSum>>},
    {"nanprod", Bind<Reduce<NanProduct>>},
    {"norm", Bind<Norm>},
    {"moments", Bind<Moments>},
};

}  // namespace

std::span<const Translator> ReduceTranslators() { return kReduce; }

}  // namespace onnxferry::mxnet
