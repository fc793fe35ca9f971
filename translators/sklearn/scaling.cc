// Transformers that rescale numbers. A tree after one of them may split on the last bit, so each
// step is rounded where scikit-learn rounds it.

#include <cmath>
#include <numbers>

#include "onnx_emit/functions.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/search.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

// NumPy's `x op= array`: computed in the wider type, and rounded to x's own.
Value InPlace(Value x, Value (*op)(const Operand&, const Operand&), const Tensor& array) {
  if (!array.defined()) return x;
  const Value wide = array.dtype() == x.dtype() ? x : PromotedFor(x, array);
  return Cast(op(wide, Like(wide, array)), x.dtype());
}

struct ScaleAttrs {
  Tensor subtract, divide, multiply, add;  // In this order, each if it is given.
  std::vector<double> clip;
  void Read(AttrReader& read) {
    read("subtract", subtract)("divide", divide)("multiply", multiply)("add", add)("clip", clip);
  }
};

Value Scale(Value x, const ScaleAttrs& attrs) {
  x = InPlace(InPlace(AsFloats(x), Sub, attrs.subtract), Div, attrs.divide);
  x = InPlace(InPlace(x, Mul, attrs.multiply), Add, attrs.add);
  return attrs.clip.empty() ? x : Clip(x, attrs.clip.at(0), attrs.clip.at(1));
}

struct NormAttrs {
  enum class Norm : uint8_t { kNone, kL1, kL2, kMax };
  Norm norm = Norm::kL2;
  bool sparse = false;  // A dense row that is all but zero stays as it is too.
  void Read(AttrReader& read) {
    using enum Norm;
    read("norm", norm, {{"None", kNone}, {"l1", kL1}, {"l2", kL2}, {"max", kMax}});
    read("sparse", sparse);
  }
};

Value Normalize(Value x, const NormAttrs& attrs) {
  using enum NormAttrs::Norm;
  x = AsFloats(x);
  if (attrs.norm == kNone) return x;
  const Value norms = attrs.norm == kL1   ? ReduceSum(Abs(x), {1}, true)
                      : attrs.norm == kL2 ? Sqrt(SquaredNorms(x))
                                          : ReduceMax(Abs(x), {1}, true);
  return x / Where(attrs.sparse ? norms == 0 : norms < 10 * Epsilon(x.dtype()), 1, norms);
}

struct TermWeightAttrs {
  bool sublinear = false;
  Tensor idf;
  void Read(AttrReader& read) { read("sublinear", sublinear)("idf", idf); }
};

Value WeighTerms(Value counts, const TermWeightAttrs& attrs, const NormAttrs& norm) {
  Value x = counts.dtype() == kFloat32 ? counts : Cast(counts, kFloat64);
  if (attrs.sublinear) x = Where(x == 0, 0, Log(x) + 1);
  return Normalize(InPlace(x, Mul, attrs.idf), norm);
}

struct PowerAttrs {
  bool box_cox = false;  // Otherwise Yeo and Johnson's.
  Tensor lambdas;
  void Read(AttrReader& read) { read("box_cox", box_cox).Required("lambdas", lambdas); }
};

Value PowerTransform(Value input, const PowerAttrs& attrs, const ScaleAttrs& standardize) {
  const Value x = Cast(input, kFloat64);
  const Value lambdas = Like(x, attrs.lambdas);
  auto box_cox = [](Value log, Value power) {
    return Where(Abs(power) < Epsilon(kFloat64), log, Expm1(power * log) / power);
  };
  const Value y = attrs.box_cox
                      ? box_cox(Log(x), lambdas)
                      : box_cox(Log1p(Abs(x)), Where(x < 0, 2 - lambdas, lambdas)) * Sign(x);
  return Scale(Cast(y, AsFloats(input).dtype()), standardize);
}

Value InversePowerTransform(Value input, const PowerAttrs& attrs, const ScaleAttrs& restore) {
  const Value scaled = Scale(input, restore);
  const Value y = Cast(scaled, kFloat64);
  const Value lambdas = Like(y, attrs.lambdas);
  auto log_of = [](Value box_cox, Value power) {
    return Where(Abs(power) < Epsilon(kFloat64), box_cox, Log1p(power * box_cox) / power);
  };
  const Value x = attrs.box_cox
                      ? Exp(log_of(y, lambdas))
                      : Expm1(log_of(Abs(y), Where(y < 0, 2 - lambdas, lambdas))) * Sign(y);
  return Cast(x, scaled.dtype());
}

// With a normal output, what lies this near an end counts as the end.
constexpr double kMargin = 1e-7;

struct QuantileAttrs {
  Tensor quantiles;                    // [features, K]
  Tensor levels;                       // [K]
  std::optional<double> normal_bound;  // Given if the output is normal: its largest magnitude.
  void Read(AttrReader& read) {
    read.Required("quantiles", quantiles).Required("levels", levels)("normal_bound", normal_bound);
  }
};

// The level at x, on the segment that ends at the quantile number `after`.
Value LevelOnSegment(Value x, Value quantiles, Value levels, Value after) {
  const Value left = Clip(after - 1, 0, levels.size(0) - 1);
  const Value right = Minimum(after, levels.size(0) - 1);
  const Value x0 = LookUp(quantiles, left);
  const Value y0 = Gather(levels, left);
  const Value slope = (Gather(levels, right) - y0) / (LookUp(quantiles, right) - x0);
  return Where(left == right, y0, slope * (x - x0) + y0);
}

Value QuantileTransform(Value input, const QuantileAttrs& attrs) {
  input = AsFloats(input);
  const Value x = Cast(input, kFloat64);
  const Value quantiles = Like(x, attrs.quantiles);
  const Value levels = Like(x, attrs.levels);
  // Where quantiles repeat, it takes the middle between the first and the last of their levels.
  Value y = (LevelOnSegment(x, quantiles, levels, CountAtMost(x, quantiles)) +
             LevelOnSegment(x, quantiles, levels, CountBelow(x, quantiles))) /
            2;

  const Value lowest = ColumnOf(quantiles, 0);
  const Value highest = ColumnOf(quantiles, -1);
  const bool normal = attrs.normal_bound.has_value();
  y = Where(normal ? Cast(input + kMargin, kFloat64) > highest : x == highest, 1, y);
  y = Where(normal ? Cast(input - kMargin, kFloat64) < lowest : x == lowest, 0, y);
  if (normal) {
    const Value level = Cast(Cast(y, input.dtype()), kFloat64);
    y = Clip(InverseErf(2 * level - 1) * std::numbers::sqrt2, -*attrs.normal_bound,
             *attrs.normal_bound);
  }
  return Where(IsNaN(input), input, Cast(y, input.dtype()));
}

Value InverseQuantileTransform(Value input, const QuantileAttrs& attrs) {
  Value level = Cast(input, kFloat64);
  if (attrs.normal_bound) {
    level = (1 + Erf(level / std::numbers::sqrt2)) / 2;
    level = Where(level < kMargin, 0, Where(level + kMargin > 1, 1, level));
  }
  // The levels are evenly spaced.
  const int64_t last = attrs.levels.count() - 1;
  const Value place = Clip(Where(IsNaN(level), 0, level), 0, 1) * last;
  const Value left = Cast(place, kInt64);
  const Value quantiles = Like(level, attrs.quantiles);
  const Value x0 = LookUp(quantiles, left);
  const Value x = x0 + (LookUp(quantiles, Minimum(left + 1, last)) - x0) * (place - Floor(place));
  return Cast(Where(IsNaN(level), level, x), AsFloats(input).dtype());
}

struct CurveAttrs {
  Tensor knots, levels;
  bool clip = false;  // Otherwise the curve is NaN outside its knots.
  void Read(AttrReader& read) {
    read.Required("knots", knots).Required("levels", levels)("clip", clip);
  }
};

Value Interpolate(Value input, const CurveAttrs& attrs) {
  const std::vector<double> ends = attrs.knots.ToVector<double>();
  const Value x = Reshape(Cast(Cast(input, attrs.knots.dtype()), kFloat64), {input.size(0), 1});
  const Value knots = Unsqueeze(Like(x, attrs.knots), {0});
  Value y = LevelOnSegment(x, knots, Like(x, attrs.levels), CountAtMost(x, knots));
  if (!attrs.clip) y = Where((x < ends.front()) | (x > ends.back()), NAN, y);
  return Cast(Squeeze(y, {1}), attrs.knots.dtype());
}

constexpr Translator kScaling[] = {
    {"interpolate", Bind<Interpolate>},
    {"scale", Bind<Scale>},
    {"normalize", Bind<Normalize>},
    {"weigh_terms", Bind<WeighTerms>},
    {"power_transform", Bind<PowerTransform>},
    {"inverse_power_transform", Bind<InversePowerTransform>},
    {"inverse_quantile_transform", Bind<InverseQuantileTransform>},
    {"quantile_transform", Bind<QuantileTransform>},
};

}  // namespace

std::span<const Translator> ScalingTranslators() { return kScaling; }

}  // namespace onnxferry::sklearn
