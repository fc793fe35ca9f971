// NumPy's operators that count, rank, difference and interpolate.

#include "frontend/mxnet/attrs/numpy_statistics.h"

#include <bit>

#include "onnx_emit/functions.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/mxnet/common/joining.h"
#include "translators/mxnet/common/reduction.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Values Unique(Value x, const UniqueAttrs& attrs) {
  Builder& builder = x.builder();
  Values all(4, Full(builder, kInt64, {0}, 0));
  if (x.count() == 0) {
    all[0] = Full(builder, x.dtype(), {0}, 0);
  } else if (attrs.axis && x.rank() > 1) {
    all = EmitMany("Unique", {x}, 4, {{"axis", x.Axis(*attrs.axis)}});
  } else {
    all = EmitMany("Unique", {Reshape(x, {x.count()})}, 4);
  }
  Values results = {all[0]};
  if (attrs.return_index) results.push_back(all[1]);
  if (attrs.return_inverse) results.push_back(all[2]);
  if (attrs.return_counts) results.push_back(all[3]);
  return results;
}

// Without weights, the counts have the input's dtype.
Value Bincount(Value x, std::optional<Value> weights, const BincountAttrs& attrs) {
  Require(!IsFloat(x.dtype()) && x.rank() <= 1, "the input must be a vector of integers");
  if (weights) RequireShape(*weights, x.shape(), "the weights");
  Builder& builder = x.builder();
  const Value bins = Cast(Reshape(x, {x.count()}), kInt64);
  const Value amounts = Reshape(weights ? *weights : FullLike(x, 1), bins.shape());
  const Value length = ReduceMax(Concat({bins + 1, builder.Vector({attrs.minlength})}, 0), {0});
  const Value zeros = Full(builder, amounts.dtype(), {SizeFrom(length)}, 0);
  return x.count() == 0 ? zeros : ScatterElements(zeros, bins, amounts, 0, "add");
}

// MXNet finds the fractional rank, and so the weights, in float32.
Value ValueAtRank(Value sorted, Value rank, PercentileAttrs::Between between) {
  using enum PercentileAttrs::Between;
  auto at = [&](Value whole) { return Gather(sorted, Cast(whole, kInt64), -1); };
  if (between == kLower) return at(Floor(rank));
  if (between == kHigher) return at(Ceil(rank));
  if (between == kNearest) return at(RoundHalfAway(rank));
  if (between == kMidpoint) rank = (Floor(rank) + Ceil(rank)) / 2;
  const Value below = Floor(rank);
  const Value above = Minimum(below + 1, sorted.size(-1) - 1);
  const Value weight = rank - below;
  return at(below) * Cast(1 - weight, sorted.dtype()) + at(above) * Cast(weight, sorted.dtype());
}

Value Percentile(Value x, std::optional<Value> input, const PercentileAttrs& attrs) {
  Require(input.has_value() != attrs.q.has_value(), "expected either q or q_scalar");
  const Value q = input ? *input : x.builder().Scalar(kFloat64, *attrs.q);
  Require(q.rank() <= 1, "q must be a scalar or a vector");
  const Ints axes = SortedAxes(x, attrs.axis.value_or(AxisRange(0, x.rank())));
  const Value lines = MergeAxesLast(Cast(x, x.dtype() == kFloat64 ? kFloat64 : kFloat32), axes);
  const Size& length = lines.size(-1);
  RequireAtLeast(length, 1, "the number of elements to rank");

  const Value scaled = (IsFloat(q.dtype()) ? q : Cast(q, kInt64)) * (length - 1);
  const Value rank = Cast(Cast(scaled, kFloat64) / 100, kFloat32);
  Value result = ValueAtRank(TopK(lines, length, -1, false).values, rank, attrs.interpolation);
  if (attrs.keepdims) result = Unsqueeze(result, axes);
  return q.rank() == 0 ? result : MoveAxis(result, -1, 0);
}

// One sum with binomial coefficients, which rounds otherwise than repeated differences do.
Value Diff(Value x, const DiffAttrs& attrs) {
  const Size length = Max(x.size(attrs.axis) - attrs.n, 0);
  if (length == 0) return Narrow(x, attrs.axis, 0, 0);
  Value sum = Narrow(x, attrs.axis, attrs.n, length);
  int64_t coefficient = 1;
  for (int64_t back = 1; back <= attrs.n; ++back) {
    coefficient = coefficient * (attrs.n - back + 1) / back;
    Value term = Narrow(x, attrs.axis, attrs.n - back, length);
    if (coefficient != 1) term = term * x.builder().Scalar(x.dtype(), coefficient);
    sum = back % 2 == 1 ? sum - term : sum + term;
  }
  return sum;
}

Value FlatDiff(Value x, std::span<const Value> margins, const FlatDiffAttrs& attrs) {
  RequireEqual(margins.size(), attrs.begins_with_input + attrs.ends_with_input,
               "the number of inputs after the first");
  auto number = [&](double value) { return x.builder().Scalar(x.dtype(), value); };
  Values parts;
  if (attrs.begins_with_input || attrs.to_begin) {
    parts.push_back(attrs.begins_with_input ? margins.front() : number(*attrs.to_begin));
  }
  parts.push_back(Diff(Reshape(x, {x.count()}), {}));
  if (attrs.ends_with_input || attrs.to_end) {
    parts.push_back(attrs.ends_with_input ? margins.back() : number(*attrs.to_end));
  }
  return Join(parts, {std::nullopt});
}

// How many of the ascending knots lie at or below each x, by bisection.
Value CountKnotsUpTo(Value knots, Value x) {
  const Size& size = knots.size(0);
  const int steps = std::bit_width<uint64_t>(size.known() ? size.number() : kMaxElements - 1);
  Value low = Full(x.builder(), kInt64, x.shape(), 0);
  Value high = low + size;
  for (int step = 0; step < steps; ++step) {
    const Value middle = (low + high) / 2;
    const Value beyond = (low < high) & (x >= Gather(knots, Minimum(middle, size - 1)));
    low = Where(beyond, middle + 1, low);
    high = Where(beyond, high, middle);
  }
  return low;
}

Value OnSegment(Value knots, Value heights, Value x, Value from, Value to) {
  const Value weight = (x - Gather(knots, from)) / (Gather(knots, to) - Gather(knots, from));
  return Gather(heights, from) * (1 - weight) + Gather(heights, to) * weight;
}

Value InterpolateAround(Value knots, Value heights, Value x, double period) {
  const Value turn = x.builder().Scalar(kFloat64, period);
  const Size& size = knots.size(0);
  const auto [sorted, order] = TopK(FlooredMod(knots, turn), size, 0, false);
  auto ring = [&](Value line, double shift) {
    return Concat({Narrow(line, 0, size - 1, 1) - shift, line, Narrow(line, 0, 0, 1) + shift}, 0);
  };
  x = FlooredMod(x, turn);
  const Value from = CountKnotsUpTo(sorted, x);
  return OnSegment(ring(sorted, period), ring(Gather(heights, order), 0), x, from, from + 1);
}

Value Interpolate(Value knots, Value heights, std::optional<Value> input,
                  const InterpAttrs& attrs) {
  Builder& builder = knots.builder();
  const Value x = input ? *input : builder.Scalar(kFloat64, attrs.x);
  for (Value operand : {knots, heights, x}) {
    Require(operand.dtype() == kFloat64, "expected float64, but found ", ToString(operand.type()));
  }
  RequireRank(knots, 1, "xp");
  RequireShape(heights, knots.shape(), "fp");
  RequireAtLeast(knots.size(0), 1, "the length of xp");
  if (attrs.period) return InterpolateAround(knots, heights, x, *attrs.period);

  const Value first = builder.Scalar(0);
  const Value last = builder.Scalar(knots.size(0) - 1);
  const Value count = CountKnotsUpTo(knots, x);
  const Value from = Maximum(count - 1, 0);
  const Value inside = Where((count > last) | (x == Gather(knots, from)), Gather(heights, from),
                             OnSegment(knots, heights, x, from, Minimum(count, last)));
  auto outside = [&](std::optional<double> given, Value end) {
    return given ? builder.Scalar(kFloat64, *given) : Gather(heights, end);
  };
  return Where(x > Gather(knots, last), outside(attrs.right, last),
               Where(x < Gather(knots, first), outside(attrs.left, first), inside));
}

constexpr Translator kNumpyStatistics[] = {
    {"_npi_unique", Bind<Unique>},         {"_npi_bincount", Bind<Bincount>},
    {"_npi_percentile", Bind<Percentile>}, {"_npi_diff", Bind<Diff>},
    {"_npi_ediff1d", Bind<FlatDiff>},      {"_npi_interp", Bind<Interpolate>},
};

}  // namespace

std::span<const Translator> NumpyStatisticsTranslators() { return kNumpyStatistics; }

}  // namespace onnxferry::mxnet
