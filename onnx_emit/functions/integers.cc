#include "onnx_emit/functions/integers.h"

#include "onnx_emit/reductions.h"

namespace onnxferry {
namespace {

Value Bitwise(const std::string& op, Value a, Value b) {
  a.builder().RequireOpset(18, op);
  return Emit(op, {a, b});
}

// ONNX shifts only unsigned types, and leaves open what too large a count does.
Value LogicalShift(Value x, Value count, const std::string& direction) {
  count = Cast(count, kInt64);
  const Value is_within = (count >= 0) & (count < 8 * SizeOf(x.dtype()));
  const Value shifted =
      Emit("BitShift", {Cast(x, kUint64), Cast(Where(is_within, count, 0), kUint64)},
           {{"direction", direction}});
  return Cast(Where(is_within, Cast(shifted, kInt64), 0), x.dtype());
}

Value WideMagnitude(Value x) {
  if (x.dtype() == kUint64) Refuse("divisors of uint64 have no ONNX form; cast the input to int64");
  return Abs(Cast(x, kInt64));
}

Value Euclid(Value a, Value b) {
  // Neighbouring Fibonacci numbers take the longest, and the 93rd is past int64.
  constexpr int kMostSteps = 93;
  const Sizes shape = (a + b).shape();
  auto step = [](Value, const Values& pair) {
    const Value is_done = pair[1] == 0;
    const Value rest = Abs(Mod(pair[0], Where(is_done, 1, pair[1])));
    return Step{.states = {Where(is_done, pair[0], pair[1]), rest},
                .go_on = ReduceAny(rest, AxisRange(0, rest.rank()))};
  };
  const Value start = a.builder().Scalar(kBool, 1);
  return Loop(a.builder(), kMostSteps, start, {Expand(a, shape), Expand(b, shape)}, step).states[0];
}

}  // namespace

Value BitwiseAnd(Value a, Value b) {
  return a.dtype() == kBool ? a & b : Bitwise("BitwiseAnd", a, b);
}
Value BitwiseOr(Value a, Value b) {
  return a.dtype() == kBool ? a | b : Bitwise("BitwiseOr", a, b);
}
Value BitwiseXor(Value a, Value b) {
  return a.dtype() == kBool ? a ^ b : Bitwise("BitwiseXor", a, b);
}
Value BitwiseNot(Value x) {
  return x.dtype() == kBool ? !x : Cast(-1 - Cast(x, kInt64), x.dtype());
}

Value ShiftLeft(Value x, Value count) { return LogicalShift(x, count, "LEFT"); }

Value ShiftRight(Value x, Value count) {
  if (IsUnsignedInteger(x.dtype())) return LogicalShift(x, count, "RIGHT");
  auto flipped_if_negative = [&](Value bits) { return Where(x < 0, BitwiseNot(bits), bits); };
  return flipped_if_negative(LogicalShift(flipped_if_negative(x), count, "RIGHT"));
}

Value GreatestCommonDivisor(Value a, Value b) {
  return Cast(Euclid(WideMagnitude(a), WideMagnitude(b)), a.dtype());
}

Value LeastCommonMultiple(Value a, Value b) {
  const Value u = WideMagnitude(a);
  const Value v = WideMagnitude(b);
  const Value divisor = Euclid(u, v);
  return Cast(u / Where(divisor == 0, 1, divisor) * v, a.dtype());
}

}  // namespace onnxferry
