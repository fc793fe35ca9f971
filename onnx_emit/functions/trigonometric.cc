// Circular and hyperbolic functions. Of these, ONNX Runtime has only Sin and Tanh in float64.

#include <numbers>

#include "onnx_emit/functions.h"

namespace onnxferry {
namespace {

// From here on, x^2 + 1 is x^2 in float64.
constexpr double kDwarfsOne = 0x1p28;

bool NeedsFormula(std::string_view op, Value x) {
  return x.dtype() == kFloat64 && !Runs(x.builder(), op, kFloat64);
}

// ONNX Runtime's float64 sine loses its digits beside the multiples of pi, except 0.
Value RoughSin(Value x) { return Emit("Sin", {x}); }

// sin(x + turn * pi), by way of an angle near 0. `far` serves where x is too large for that.
Value ShiftedSin(Value x, double turn, Value far) {
  // Pi in three parts. The first two are short enough that their multiples are exact.
  constexpr double kPiParts[] = {0x1.921fb54p+1, 0x442d184p-55, 0x69898cc51701b8p-111};
  const Value half_turns = Round(x / std::numbers::pi + turn);
  Value angle = x;
  for (double part : kPiParts) angle = angle - (half_turns - turn) * part;
  const Value sign = 1 - Abs(Fmod(half_turns, 2)) * 2;
  return Where(Abs(x) < 0x1p23, sign * RoughSin(angle), far);
}

}  // namespace

Value Sin(Value x) { return x.dtype() == kFloat64 ? ShiftedSin(x, 0, RoughSin(x)) : RoughSin(x); }

Value Cos(Value x) {
  if (!NeedsFormula("Cos", x)) return Emit("Cos", {x});
  // The quotient keeps its digits near the zeros of the cosine, unless x is too large to double.
  const Value quotient = RoughSin(x * 2) / (RoughSin(x) * 2);
  const Value half_sine = RoughSin(x / 2);
  return ShiftedSin(x, 0.5, Where(Abs(quotient) < 0.5, quotient, 1 - half_sine * half_sine * 2));
}

Value Tan(Value x) { return NeedsFormula("Tan", x) ? Sin(x) / Cos(x) : Emit("Tan", {x}); }

Value Asin(Value x) {
  return NeedsFormula("Asin", x) ? Atan(x / Sqrt((1 - x) * (1 + x))) : Emit("Asin", {x});
}

Value Acos(Value x) {
  return NeedsFormula("Acos", x) ? Atan(Sqrt((1 - x) / (1 + x))) * 2 : Emit("Acos", {x});
}

Value Atan(Value x) {
  if (!NeedsFormula("Atan", x)) return Emit("Atan", {x});
  // The angle that float32 misses by is so small that it equals its own tangent.
  const Value slope = Clip(x, -0x1p64, 0x1p64);
  const Value rough = Cast(Atan(Cast(slope, kFloat32)), kFloat64);
  const Value sine = RoughSin(rough);
  const Value cosine = RoughSin(std::numbers::pi / 2 - Abs(rough));
  return rough + (slope * cosine - sine) / (cosine + slope * sine);
}

Value Atan2(Value y, Value x) {
  auto has_sign_bit = [](Value v) { return (v < 0) | (1 / v < 0); };
  // Two zeros and two infinities have an angle, though they have no ratio.
  const Value slope = Where(Abs(y) == Abs(x), Sign(Abs(y)), Abs(y / x));
  const Value angle = Where(has_sign_bit(x), std::numbers::pi - Atan(slope), Atan(slope));
  return Where(has_sign_bit(y), -angle, angle);
}

Value Sinh(Value x) { return NeedsFormula("Sinh", x) ? Tanh(x) * Cosh(x) : Emit("Sinh", {x}); }

Value Cosh(Value x) {
  if (!NeedsFormula("Cosh", x)) return Emit("Cosh", {x});
  // e^x overflows before its half does.
  const Value root = Exp(Abs(x) / 2);
  return root / 2 * root + 0.5 / root / root;
}

Value Asinh(Value x) {
  if (!NeedsFormula("Asinh", x)) return Emit("Asinh", {x});
  const Value a = Abs(x);
  const Value near = Log1p(a + a * a / (Sqrt(a * a + 1) + 1));
  return Sign(x) * Where(a > kDwarfsOne, Log(a) + std::numbers::ln2, near);
}

Value Acosh(Value x) {
  if (!NeedsFormula("Acosh", x)) return Emit("Acosh", {x});
  const Value near = Log1p(x - 1 + Sqrt(x - 1) * Sqrt(x + 1));
  return Where(x > kDwarfsOne, Log(x) + std::numbers::ln2, near);
}

Value Atanh(Value x) {
  if (!NeedsFormula("Atanh", x)) return Emit("Atanh", {x});
  const Value a = Abs(x);
  return Sign(x) * Log1p(a / (1 - a) * 2) / 2;
}

}  // namespace onnxferry
