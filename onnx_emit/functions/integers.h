#pragma once

// Functions of integers, with broadcasting. Two operands have one dtype, which the result keeps.

#include "onnx_emit/ops.h"

namespace onnxferry {

// These take bool too. On integers, all but BitwiseNot need opset 18.
Value BitwiseAnd(Value a, Value b);
Value BitwiseOr(Value a, Value b);
Value BitwiseXor(Value a, Value b);
Value BitwiseNot(Value x);

// A count that is negative, or not below the dtype's width, shifts every bit out. A right shift
// keeps the sign.
Value ShiftLeft(Value x, Value count);
Value ShiftRight(Value x, Value count);

// Those of the magnitudes. A result that is too large wraps.
Value GreatestCommonDivisor(Value a, Value b);
Value LeastCommonMultiple(Value a, Value b);

}  // namespace onnxferry
