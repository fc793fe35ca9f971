// The error function in float64, from Taylor polynomials around evenly spaced knots.

#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "onnx_emit/functions.h"

namespace onnxferry {
namespace {

constexpr double kSpacing = 1.0 / 16;
constexpr int kKnots = 97;  // The last is 6, where erf has reached 1.
constexpr double kLastKnot = (kKnots - 1) * kSpacing;
constexpr int kDegree = 12;  // Enough for all the digits of erfc too.
constexpr double kSlopeAtZero = 2 * std::numbers::inv_sqrtpi;

// The coefficient of h^degree in erf(x + h). The derivatives of e^(-x^2) obey Hermite's recurrence.
double TaylorCoefficient(double x, int degree) {
  double previous = 0;
  double current = kSlopeAtZero * std::exp(-x * x);
  for (int n = 1; n < degree; ++n) {
    previous = std::exchange(current, -2 * (x * current + previous) / n);
  }
  return current / degree;
}

struct ErfAndComplement {
  Value erf;
  Value erfc;
};

// For a >= 0, or NaN.
ErfAndComplement Expanded(Value a) {
  const Value steps = Round(Where(a < kLastKnot, a, kLastKnot) / kSpacing);
  const Value offset = Minimum(a, kLastKnot) - steps * kSpacing;
  const Value knot = Cast(steps, kInt64);
  auto at_knot = [&](const auto& function) {
    std::vector<double> table(kKnots);
    for (int i = 0; i < kKnots; ++i) table[i] = function(i * kSpacing);
    return Gather(a.builder().Constant(Tensor::Vector(table)), knot);
  };
  Value rise;
  for (int degree = kDegree; degree > 0; --degree) {
    const Value coefficient = at_knot([=](double x) { return TaylorCoefficient(x, degree); });
    rise = (rise.defined() ? rise + coefficient : coefficient) * offset;
  }
  return {at_knot([](double x) { return std::erf(x); }) + rise,
          at_knot([](double x) { return std::erfc(x); }) - rise};
}

// Winitzki's approximation, good to 2 parts in 1000.
Value RoughInverse(Value y) {
  constexpr double kFit = 0.147;
  const Value log = Log((1 - y) * (1 + y));
  const Value middle = log / 2 + 2 / (std::numbers::pi * kFit);
  return Sqrt(Abs(Sqrt(middle * middle - log / kFit) - middle));
}

}  // namespace

Value Erf(Value x) {
  if (x.dtype() != kFloat64 || Runs(x.builder(), "Erf", kFloat64)) return Emit("Erf", {x});
  return Sign(x) * Expanded(Abs(x)).erf;
}

Value InverseErf(Value x) {
  const Value wide = Cast(x, kFloat64);
  const Value y = Abs(wide);
  Value root = Where(y < 1e-3, y / kSlopeAtZero, RoughInverse(y));
  // Each step of Halley's method triples the digits.
  for (int steps = x.dtype() == kFloat64 ? 3 : 2; steps > 0; --steps) {
    const auto [erf, erfc] = Expanded(root);
    const Value excess = Where(y < 0.5, erf - y, 1 - y - erfc);
    root = root - excess / (Exp(-root * root) * kSlopeAtZero + root * excess);
  }
  return Cast(Sign(wide) * Where(y == 1, HUGE_VAL, root), x.dtype());
}

}  // namespace onnxferry
