#pragma once

// Adapters that make MXNet's elementwise operators out of plain formulas.

#include <vector>

#include "core/error.h"
#include "frontend/mxnet/attrs/elementwise.h"
#include "onnx_emit/ops.h"
#include "translators/mxnet/common/demands.h"

namespace onnxferry::mxnet {

inline Value RequireNumbers(Value x) {
  Require(x.dtype() != kBool, "expected numbers, but found bool; cast the input first");
  return x;
}

// `x` in `lane` if it holds integers. MXNet hands those to C's functions on floats.
inline Value IntegersAs(DType lane, Value x) {
  return IsFloat(x.dtype()) ? x : Cast(RequireNumbers(x), lane);
}

// `x` in the type of its result with a scalar.
inline Value PromotedForScalar(Value x, const ScalarAttrs& attrs) {
  if (IsFloat(x.dtype())) return x;
  if (!attrs.is_int) return Cast(x, kFloat64);
  return x.dtype() == kBool ? Cast(x, kInt64) : x;
}

// A formula on floats, which integers take in double, to be truncated afterwards.
template <Value (*Formula)(Value)>
Value OnFloats(Value x) {
  return Cast(Formula(IntegersAs(kFloat64, x)), x.dtype());
}

// As OnFloats, for a function whose last digit decides an integer result, since it grows fast or
// creeps up to a whole number. Integers read C's own results from a table, past whose ends the
// truncated result no longer changes.
template <Value (*Formula)(Value), double (*InC)(double)>
Value Tabulated(Value x) {
  if (IsFloat(x.dtype())) return Formula(x);
  constexpr int kReach = 64;
  std::vector<double> results;
  for (int i = -kReach; i <= kReach; ++i) results.push_back(InC(i));
  const Value table = x.builder().Constant(Tensor::Vector(results).As(x.dtype()));
  return Gather(table, Cast(Clip(IntegersAs(kFloat32, x), -kReach, kReach) + kReach, kInt64));
}

template <auto Formula>
Value Broadcasting(Value a, Value b) {
  RequireSameDType(RequireNumbers(a), b);
  return Formula(a, b);
}

template <auto Formula>
Value SameShape(Value a, Value b) {
  RequireShape(b, a.shape(), "the second operand");
  return Broadcasting<Formula>(a, b);
}

template <auto Formula>
Value ScalarOnRight(Value x, const ScalarAttrs& attrs) {
  x = PromotedForScalar(x, attrs);
  return Formula(x, x.builder().Scalar(x.dtype(), attrs.scalar));
}

template <auto Formula>
Value Swapped(Value a, Value b) {
  return Formula(b, a);
}

template <auto Formula>
Value ScalarOnLeft(Value x, const ScalarAttrs& attrs) {
  return ScalarOnRight<Swapped<Formula>>(x, attrs);
}

}  // namespace onnxferry::mxnet
