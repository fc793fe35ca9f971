#pragma once

// Functions of <cmath> on float Values, with C's results at infinities, poles and NaN. Each is one
// node where ONNX has the operator and ONNX Runtime has a sound kernel. Elsewhere it is a formula
// that is good to a few units in the last place.

#include "onnx_emit/ops.h"

namespace onnxferry {

Value Reciprocal(Value x);
Value Trunc(Value x);
Value RoundHalfAway(Value x);

Value Expm1(Value x);
Value Log1p(Value x);
// These are exact at the powers of their base, so that a Floor may follow.
Value Log2(Value x);
Value Log10(Value x);
Value Cbrt(Value x);
Value Hypot(Value a, Value b);

Value Sin(Value x);
Value Cos(Value x);
Value Tan(Value x);
Value Asin(Value x);
Value Acos(Value x);
Value Atan(Value x);
Value Atan2(Value y, Value x);
Value Sinh(Value x);
Value Cosh(Value x);
Value Asinh(Value x);
Value Acosh(Value x);
Value Atanh(Value x);

Value Erf(Value x);
Value InverseErf(Value x);
Value Gamma(Value x);
// log |gamma(x)|. Near its zeros, float64 has a small absolute error, not a small relative one.
Value LogGamma(Value x);
// The derivative of LogGamma, which is as accurate. It is NaN at the poles.
Value Digamma(Value x);

}  // namespace onnxferry
