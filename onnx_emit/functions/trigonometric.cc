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

}  // namespace

Value Sin(Value x) { return Emit("Sin", {x}); }

Value Cos(Value x) {
  if (!NeedsFormula("Cos", x)) return Emit("Cos", {x});
  // The quotient keeps its digits near the zeros of the cosine. It fails where x is 0, or too large
  // to double.
  const Value quotient = Sin(x * 2) / (Sin(x) * 2);
  const Value half_sine = Sin(x / 2);
  return Where(Abs(quotient) < 0.5, quotient, 1 - half_sine * half_sine * 2);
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
  const Value sine = Sin(rough);
  const Value cosine = Cos(rough);
  return rough + (slope * cosine - sine) / (cosine + slope * sine);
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
