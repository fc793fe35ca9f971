// Rounding, roots, exponentials and logarithms.

#include <cfloat>
#include <cmath>

#include "onnx_emit/functions.h"
#include "onnx_emit/layers.h"

namespace onnxferry {
namespace {

Value LogInBase(Value x, double base) {
  const Value wide = WidenHalf(x);
  const Value estimate = Log(wide) / std::log(base);
  const Value whole = Round(estimate);
  // A subnormal number has too few digits to tell whether it is a power.
  const Value is_normal = wide >= (wide.dtype() == kFloat64 ? DBL_MIN : FLT_MIN);
  return Cast(Where(is_normal & (Pow(base, whole) == wide), whole, estimate), x.dtype());
}

}  // namespace

Value Reciprocal(Value x) { return Emit("Reciprocal", {x}); }

Value Trunc(Value x) { return Where(x < 0, Ceil(x), Floor(x)); }

Value RoundHalfAway(Value x) {
  // Floor(x + 0.5) would round the sum first.
  const Value magnitude = Abs(x);
  const Value whole = Floor(magnitude);
  return Sign(x) * Where(magnitude - whole >= 0.5, whole + 1, whole);
}

// Here and in Log1p, Kahan's quotient makes up for the digits that a number near 1 loses.
Value Expm1(Value x) {
  const Value wide = WidenHalf(x);
  const Value power = Exp(wide);
  const Value corrected = Where(power == 1, wide, (power - 1) * (wide / Log(power)));
  return Cast(Where(Abs(wide) < 1, corrected, power - 1), x.dtype());
}

Value Log1p(Value x) {
  const Value wide = WidenHalf(x);
  const Value sum = wide + 1;
  const Value corrected = Where(sum == 1, wide, Log(sum) * (wide / (sum - 1)));
  return Cast(Where(wide < 1, corrected, Log(sum)), x.dtype());
}

Value Log2(Value x) { return LogInBase(x, 2); }
Value Log10(Value x) { return LogInBase(x, 10); }

Value Cbrt(Value x) {
  // A float is not quite a third, so one step of Newton's method follows.
  const Value wide = WidenHalf(x);
  const Value rough = Sign(wide) * Pow(Abs(wide), 1.0 / 3);
  const Value root = rough + (wide / rough / rough - rough) / 3;
  return Cast(Where(IsNaN(root), wide, root), x.dtype());
}

Value Hypot(Value a, Value b) {
  const Value u = Cast(a, kFloat64);
  const Value v = Cast(b, kFloat64);
  Value length;
  if (a.dtype() == kFloat64) {
    // Only these can overflow or underflow when squared.
    const Value larger = Maximum(Abs(u), Abs(v));
    const Value ratio = Minimum(Abs(u), Abs(v)) / Where(larger == 0, 1, larger);
    length = larger * Sqrt(ratio * ratio + 1);
  } else {
    length = Sqrt(u * u + v * v);
  }
  return Cast(Where(IsInf(u) | IsInf(v), HUGE_VAL, length), a.dtype());
}

}  // namespace onnxferry
