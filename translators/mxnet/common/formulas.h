#pragma once

// MXNet's elementwise formulas, where they differ from ONNX's or C's. The classic and the NumPy
// operators share them. Each takes any numeric dtype and keeps it; two operands have the same one.

#include "onnx_emit/ops.h"

namespace onnxferry::mxnet {

// Integers truncate.
Value Quotient(Value a, Value b);
// The result takes the divisor's sign, and a zero divisor gives 0.
Value FlooredMod(Value a, Value b);
// These take integers in float32.
Value Power(Value a, Value b);
Value Hypotenuse(Value a, Value b);
Value Inverse(Value x);
Value Square(Value x);
Value Degrees(Value x);
Value Radians(Value x);

// For the integer results that hang on the last digit of a C function, and are too many to list.
[[noreturn]] void RefuseLastDigit(Value x);
Value CubeRoot(Value x);

Value Negative(Value x);
Value Rectify(Value x);
Value Magnitude(Value x);
// 0 for NaN.
Value SignOrZero(Value x);
Value RoundHalfDown(Value x);
// For floats only.
Value Mish(Value x);

// These give bool.
Value NotEqual(Value a, Value b);
Value LogicalAnd(Value a, Value b);
Value LogicalOr(Value a, Value b);
Value LogicalXor(Value a, Value b);
Value LogicalNot(Value x);

}  // namespace onnxferry::mxnet
