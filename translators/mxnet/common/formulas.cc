#include "translators/mxnet/common/formulas.h"

#include <numbers>

#include "onnx_emit/functions.h"
#include "onnx_emit/layers.h"
#include "translators/mxnet/common/elementwise.h"

namespace onnxferry::mxnet {
namespace {

// MXNet's constant, in float64 operators too.
constexpr float kPi = std::numbers::pi_v<float>;

Value Scaled(Value x, float factor) {
  return Cast(WidenHalf(IntegersAs(kFloat32, x)) * factor, x.dtype());
}

}  // namespace

Value Quotient(Value a, Value b) {
  if (IsInteger(b.dtype()) && b.rank() == 0) {
    const std::optional<Tensor> divisor = b.data();
    Require(!divisor || divisor->Item<bool>(), "integer division by zero: the scalar is 0 as ",
            ToString(b.dtype()));
  }
  return a / b;
}

Value FlooredMod(Value a, Value b) {
  // MXNet takes the remainder in double, which shows beyond 2^53.
  if (a.dtype() == kInt64) return Cast(FlooredMod(Cast(a, kFloat64), Cast(b, kFloat64)), kInt64);
  if (IsInteger(a.dtype())) {
    // Where evaluates both arms, so replace the divisors that can trap: anything mod 1 is 0.
    const Value traps = IsSignedInteger(b.dtype()) ? (b == 0) | (b == -1) : b == 0;
    return Mod(a, Where(traps, 1, b));
  }
  const Value r = Fmod(a, b);
  const Value has_wrong_sign = (r != 0) & ((r < 0) ^ (b < 0));
  return Where(b == 0, 0, Where(has_wrong_sign, r + b, r));
}

Value Power(Value a, Value b) {
  if (IsFloat(a.dtype())) return Pow(a, b);
  // Truncation shows every last bit, so the power is rounded to float32 once, from float64.
  auto widened = [](Value x) { return Cast(Cast(x, kFloat32), kFloat64); };
  return Cast(Cast(Pow(widened(a), widened(b)), kFloat32), a.dtype());
}

Value Hypotenuse(Value a, Value b) {
  return Cast(Hypot(IntegersAs(kFloat32, a), IntegersAs(kFloat32, b)), a.dtype());
}

Value Inverse(Value x) { return Cast(Reciprocal(IntegersAs(kFloat32, x)), x.dtype()); }

Value Square(Value x) {
  const Value real = IntegersAs(kFloat32, x);
  return Cast(real * real, x.dtype());
}

Value Degrees(Value x) { return Scaled(x, 180 / kPi); }
Value Radians(Value x) { return Scaled(x, kPi / 180); }

void RefuseLastDigit(Value x) {
  Refuse("on ", ToString(x.dtype()), " the result depends on how MXNet's C library rounds; ",
         "cast the input to a float type");
}

Value CubeRoot(Value x) {
  // With glibc, 3375 gives 14.
  if (x.dtype() == kInt32 || x.dtype() == kInt64) RefuseLastDigit(x);
  return OnFloats<Cbrt>(x);
}

Value Negative(Value x) { return -RequireNumbers(x); }
Value Rectify(Value x) { return Relu(RequireNumbers(x)); }
Value Magnitude(Value x) { return x.dtype() == kInt64 ? OnFloats<Abs>(x) : Abs(RequireNumbers(x)); }

Value SignOrZero(Value x) {
  return IsFloat(x.dtype()) ? Where(IsNaN(x), 0, Sign(x)) : Sign(RequireNumbers(x));
}

Value RoundHalfDown(Value x) {
  const Value real = WidenHalf(IntegersAs(kFloat64, x));
  const Value below = Floor(real);
  const Value above = Ceil(real);
  return Cast(Where(real - below <= above - real, below, above), x.dtype());
}

Value Mish(Value x) {
  const Value wide = WidenHalf(x);
  return Cast(wide * Tanh(Softplus(wide)), x.dtype());
}

Value NotEqual(Value a, Value b) { return a != b; }
Value LogicalAnd(Value a, Value b) { return Cast(a, kBool) & Cast(b, kBool); }
Value LogicalOr(Value a, Value b) { return Cast(a, kBool) | Cast(b, kBool); }
Value LogicalXor(Value a, Value b) { return Cast(a, kBool) ^ Cast(b, kBool); }
Value LogicalNot(Value x) { return !Cast(x, kBool); }

}  // namespace onnxferry::mxnet
