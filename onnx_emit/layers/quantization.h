#pragma once

// Symmetric quantisation: the integer q stands for the real number q * step. A step is a float32
// scalar, unless stated otherwise.

#include "onnx_emit/layers.h"

namespace onnxferry {

// ONNX Runtime has no kernels for the QuantizeLinear and DequantizeLinear of opset 28. Formulas
// take their place there, which no runtime turns into integer arithmetic.
bool HasQuantizeLinear(const Builder& builder);

// x / step, rounded to even and saturated to int8 or uint8. A runtime may fuse this with the layer
// before it, and then runs that layer on integers.
Value Quantize(Value x, Value step, DType dtype);
// The same, for the result of a layer that has to stay in floats.
Value QuantizeApart(Value x, Value step, DType dtype);
// Rounds to even and saturates, to int8, uint8 or int32.
Value RoundTo(Value x, DType dtype);

// `step` may also be a vector along the first axis.
Value Dequantize(Value q, Value step);
// The same for 8-bit data that enters a layer, in the form that ONNX Runtime fuses with it.
Value DequantizeForLayer(Value q, Value step);

// Integers, and the size of their steps.
struct Stepped {
  Value integers;
  Value step;
};

// A convolution of 8-bit operands with an int32 bias, on integers in every runtime. The result is
// real, and lies on one of the 256 multiples of `step` around zero.
Value ConvInSteps(const Stepped& x, const Stepped& weight, Value bias, Value step,
                  const Window& window, int64_t groups);

// These take 8-bit operands, and give exact int32 sums.
Value ConvInteger(Value x, Value weight, const Window& window, int64_t groups);
// The leading axes of `b`, if it has any, are those of `a`.
Value MatMulInteger(Value a, Value b);

}  // namespace onnxferry
