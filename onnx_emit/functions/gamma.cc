// The gamma function and its relatives, in float64. Stirling's series serves large arguments, the
// recurrence lifts small ones up to there, and the reflection formula mirrors negative ones.

#include <cmath>
#include <numbers>
#include <vector>

#include "onnx_emit/functions.h"

namespace onnxferry {
namespace {

using std::numbers::pi;

constexpr int kSeriesFrom = 10;
// B2, B4, ..., B14
constexpr double kBernoulli[] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                 5.0 / 66, -691.0 / 2730, 7.0 / 6};
constexpr int kExactFactorials = 23;  // 0! to 22! fit float64.

// The sum of B(n) / divisor(n) / z^n over n = 2, 4, ...
Value BernoulliSeries(Value z, int (*divisor)(int)) {
  const Value step = Reciprocal(z * z);
  Value sum;
  for (int i = std::ssize(kBernoulli); i > 0; --i) {
    const double coefficient = kBernoulli[i - 1] / divisor(2 * i);
    sum = sum.defined() ? (sum + coefficient) * step : coefficient * step;
  }
  return sum;
}

// What log gamma(z) has beyond Stirling's approximation.
Value StirlingRemainder(Value z) {
  return z * BernoulliSeries(z, [](int n) { return n * (n - 1); });
}

Value GammaOfPositive(Value a) {
  const Value is_small = a < kSeriesFrom;
  const Value lift = Cast(is_small, kFloat64) * kSeriesFrom;
  const Value z = Minimum(a + lift, 200);  // The result is infinite long before.
  Value rising = a;
  for (int i = 1; i < kSeriesFrom; ++i) rising = rising * (a + i);

  // The power comes in two halves, since it overflows before the result does.
  const Value half_power = Pow(z, (z - 0.5) / 2);
  const Value lost_in_lift = Where(is_small, a - (z - lift), 0);
  const Value factor = Exp(StirlingRemainder(z) + lost_in_lift * Log(z)) * std::sqrt(2 * pi);
  const Value estimate = half_power * Exp(-z) * factor * half_power / Where(is_small, rising, 1);

  std::vector<double> factorials = {1};
  for (int i = 1; i < kExactFactorials; ++i) factorials.push_back(factorials.back() * i);
  const Value is_listed = Clip(Floor(a), 1, kExactFactorials) == a;
  const Value row = Cast(Where(is_listed, a - 1, 0), kInt64);
  return Where(is_listed, Gather(a.builder().Constant(Tensor::Vector(factorials)), row), estimate);
}

// pi times the distance from the nearest whole number, which a product with x itself would blur.
Value ReducedAngle(Value x) { return (x - Round(x)) * pi; }
Value ReducedSine(Value x) { return Emit("Sin", {ReducedAngle(x)}); }

Value IsPole(Value x) { return (x <= 0) & (x == Floor(x)); }

}  // namespace

Value Gamma(Value x) {
  const Value wide = Cast(x, kFloat64);
  const Value a = Abs(wide);
  const Value upright = GammaOfPositive(a);
  const Value sine = ReducedSine(a) * (1 - Fmod(Round(a), 2) * 2);
  const Value mirrored = -pi / (a * upright) / sine;
  const Value result = Where(wide > 0, upright, Where(IsPole(wide), NAN, mirrored));
  return Cast(Where(a < 0x1p-60, Reciprocal(wide), result), x.dtype());
}

Value LogGamma(Value x) {
  const Value wide = Cast(x, kFloat64);
  const Value a = Abs(wide);
  const Value stirling =
      (a - 0.5) * (Log(a) - 1) + (StirlingRemainder(a) + (std::log(2 * pi) - 1) / 2);
  const Value mirrored = Log(pi / Abs(a * ReducedSine(a))) - stirling;
  const Value near = Where(a < 0x1p-60, -Log(a), Log(Abs(Gamma(wide))));
  const Value result = Where(a < kSeriesFrom, near, Where(wide > 0, stirling, mirrored));
  return Cast(Where(IsPole(wide) | IsInf(wide), HUGE_VAL, result), x.dtype());
}

Value Digamma(Value x) {
  const Value wide = Cast(x, kFloat64);
  const Value a = Where(wide > 0, wide, 1 - wide);
  const Value z = a + kSeriesFrom;
  Value lifted = 0.5 / z + BernoulliSeries(z, [](int n) { return n; });
  for (int i = kSeriesFrom - 1; i >= 0; --i) lifted = lifted + Reciprocal(a + i);
  const Value upright = Log(z) - lifted;
  const Value mirrored = Where(IsPole(wide), NAN, upright - pi / Tan(ReducedAngle(wide)));
  return Cast(Where(wide > 0, upright, mirrored), x.dtype());
}

}  // namespace onnxferry
