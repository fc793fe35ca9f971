// NumPy's reductions.

#include <cmath>

#include "frontend/mxnet/attrs/numpy_math.h"
#include "onnx_emit/layers.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/mxnet/common/reduction.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Ints ReducedAxes(Value x, const std::optional<Ints>& axis) {
  // A scalar may name axis 0 or -1.
  if (x.rank() == 0 && (axis == Ints{0} || axis == Ints{-1})) return {};
  return axis ? SortedAxes(x, *axis) : AxisRange(0, x.rank());
}

template <Value (*Reduction)(Value, const Ints&, bool)>
Value Reduce(Value x, const NumpyReduceAttrs& attrs) {
  return Reduction(x, ReducedAxes(x, attrs.axis), attrs.keepdims);
}

Size CountOf(Value x, const NumpySumAttrs& attrs) {
  return CountAlong(x, ReducedAxes(x, attrs.over.axis));
}

Value CountAs(DType dtype, Value beside, const Size& count) {
  return Cast(beside.builder().Scalar(count), dtype);
}

DType TotalType(Value x, std::optional<DType> asked) {
  return asked.value_or(x.dtype() == kBool ? kInt64 : x.dtype());
}

// `x` in the type that MXNet accumulates in, on the way to a result of `dtype`.
Value Accumulating(Value x, DType dtype) {
  if (x.dtype() == dtype || x.dtype() == kFloat16) return WidenHalf(x);
  if (IsFloat(x.dtype())) return Cast(x, kFloat64);
  if (x.dtype() == kUint8) return Cast(x, kUint32);
  return Cast(x, x.dtype() == kInt8 ? kInt32 : kInt64);
}

Value SumAs(DType dtype, Value x, const NumpySumAttrs& attrs) {
  const Value terms = Accumulating(x, dtype);
  const Ints axes = ReducedAxes(x, attrs.over.axis);
  const bool keepdims = attrs.over.keepdims;
  if (attrs.release.is_mxnet2 || axes.empty()) return Cast(SumOver(terms, axes, keepdims), dtype);
  return Cast(KahanSumOver(terms, axes, keepdims), dtype);
}

// The sum and the count are both converted before they are divided.
Value SumDividedBy(const Size& count, DType dtype, Value x, const NumpySumAttrs& attrs) {
  return Quotient(SumAs(dtype, x, attrs), CountAs(dtype, x, count));
}

Value Sum(Value x, const NumpySumAttrs& attrs) {
  return SumAs(TotalType(x, attrs.dtype), x, attrs);
}

// In MXNet 1.x, the product and the mean of nothing are 0.
Value Prod(Value x, const NumpySumAttrs& attrs) {
  const DType dtype = TotalType(x, attrs.dtype);
  const Value product = Cast(Reduce<ProductOver>(Accumulating(x, dtype), attrs.over), dtype);
  const Size has_factors = attrs.release.is_mxnet2 ? 1 : Min(CountOf(x, attrs), 1);
  return has_factors == 1 ? product : product * CountAs(dtype, x, has_factors);
}

Value Mean(Value x, const NumpySumAttrs& attrs) {
  const DType dtype = attrs.dtype.value_or(IsFloat(x.dtype()) ? x.dtype() : kFloat32);
  const Size count = CountOf(x, attrs);
  return SumDividedBy(attrs.release.is_mxnet2 ? count : Max(count, 1), dtype, x, attrs);
}

// The mean and the squares keep the input's dtype, even an integer one.
Value Variance(Value x, const VarianceAttrs& attrs) {
  const Size count = CountOf(RequireNumbers(x), attrs.sum);
  NumpySumAttrs keeping = attrs.sum;
  keeping.over.keepdims = true;
  const Value gap = x - SumDividedBy(count, x.dtype(), x, keeping);
  return SumDividedBy(count - attrs.ddof, attrs.sum.dtype.value_or(x.dtype()), gap * gap,
                      attrs.sum);
}

Value Deviation(Value x, const VarianceAttrs& attrs) { return OnFloats<Sqrt>(Variance(x, attrs)); }

// Gives the average and the sum of the weights.
Values WeightedAverage(Value x, Value weights, const NumpySumAttrs& attrs) {
  RequireSameDType(x, weights);
  Value total;
  if (weights.rank() == x.rank()) {
    RequireShape(weights, x.shape(), "the weights");
    total = Sum(weights, attrs);
  } else {
    const Ints axes = attrs.over.axis.value_or(Ints());
    Require(axes.size() == 1, "weights of another rank than the data need exactly one axis");
    RequireShape(weights, {x.size(axes[0])}, "the weights");
    total = Sum(weights, {.release = attrs.release});
    weights = Unsqueeze(weights, AxisRange(1, x.rank() - x.Axis(axes[0])));
  }
  return {Quotient(Sum(x * weights, attrs), total), total};
}

Values Average(Value x, std::optional<Value> weights, const AverageAttrs& attrs,
               const ReleaseAttrs& release) {
  Require(weights.has_value() == attrs.weighted, "weighted does not match the number of inputs");
  const NumpySumAttrs sum = {.over = {.axis = attrs.axis}, .release = release};
  const Size count = CountOf(RequireNumbers(x), sum);
  Values results =
      weights ? WeightedAverage(x, *weights, sum)
              : Values{SumDividedBy(count, x.dtype(), x, sum), CountAs(x.dtype(), x, count)};
  results.resize(attrs.returned ? 2 : 1);
  return results;
}

template <bool kLargest>
Value Search(Value x, const NumpySearchAttrs& attrs, const ReleaseAttrs& release) {
  if (!attrs.axis || x.rank() == 0) {
    const Value position =
        Search<kLargest>(Reshape(x, {x.count()}), {attrs.axis.value_or(0)}, release);
    return attrs.keepdims ? Reshape(position, Sizes(x.rank(), 1)) : position;
  }
  RequireAtLeast(x.size(*attrs.axis), 1, "the number of elements to choose from");
  if (!release.is_mxnet2) {
    // MXNet 1.x counts in the data's own type.
    const auto search = kLargest ? ArgMaxOrNaN : ArgMinOrNaN;
    return Cast(Cast(search(RequireNumbers(x), *attrs.axis, attrs.keepdims), x.dtype()), kInt64);
  }
  // In 2.0 a NaN loses.
  if (IsFloat(x.dtype())) x = Where(IsNaN(x), kLargest ? -HUGE_VAL : HUGE_VAL, x);
  if (x.dtype() == kBool) x = Cast(x, kInt32);
  return (kLargest ? ArgMax : ArgMin)(x, *attrs.axis, attrs.keepdims);
}

Value RunningSum(Value x, const CumsumAttrs& attrs) {
  if (!attrs.axis) x = Reshape(x, {x.count()});
  return CumSum(RequireNumbers(Cast(x, TotalType(x, attrs.dtype))), attrs.axis.value_or(0));
}

constexpr Translator kNumpyReduce[] = {
    {"_np_sum", Bind<Sum>},
    {"_npi_sum", Bind<Sum>},
    {"_np_prod", Bind<Prod>},
    {"_npi_prod", Bind<Prod>},
    {"_np_cumsum", Bind<RunningSum>},
    {"_npi_cumsum", Bind<RunningSum>},
    {"_np_max", Bind<Reduce<MaxOver>>},
    {"_npi_max", Bind<Reduce<MaxOver>>},
    {"_np_min", Bind<Reduce<MinOver>>},
    {"_npi_min", Bind<Reduce<MinOver>>},
    {"_np_all", Bind<Reduce<ReduceAll>>},
    {"_npi_all", Bind<Reduce<ReduceAll>>},
    {"_np_any", Bind<Reduce<ReduceAny>>},
    {"_npi_any", Bind<Reduce<ReduceAny>>},

    {"_npi_mean", Bind<Mean>},
    {"_npi_var", Bind<Variance>},
    {"_npi_std", Bind<Deviation>},
    {"_npi_average", Bind<Average>},
    {"_npi_argmax", Bind<Search<true>>},
    {"_npi_argmin", Bind<Search<false>>},
};

}  // namespace

std::span<const Translator> NumpyReduceTranslators() { return kNumpyReduce; }

}  // namespace onnxferry::mxnet
