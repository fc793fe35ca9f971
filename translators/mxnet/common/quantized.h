#pragma once

// The scales of quantised tensors in MXNet's oneDNN build. Zero is always the integer 0, and the
// larger end of the range lies half a step past the greatest integer.

#include "frontend/mxnet/attrs/quantized.h"
#include "onnx_emit/layers/quantization.h"

namespace onnxferry::mxnet {

// The real numbers that a quantised tensor spans. Both ends are float32[1].
struct RealRange {
  Value min;
  Value max;

  static RealRange Calibrated(Builder& builder, const CalibrationAttrs& attrs);
  static RealRange Measured(Value x);
  static RealRange Symmetric(Value reach);

  // The larger magnitude, as a scalar.
  Value Reach() const;
  // The outputs of an operator that gives `data` in this range.
  Values With(Value data) const { return {data, min, max}; }
};

// int32 stands for its reach at this integer.
inline constexpr double kInt32Steps = 0x1p31;

// How many steps lie between zero and the reach.
double StepsOf(DType dtype);
// Steps for each real unit. `reach` may be a vector.
Value ScaleOf(DType dtype, Value reach);
// The size of a step, which is zero for an empty range.
Value StepOf(DType dtype, const RealRange& range);
// The inverse of ScaleOf, which is never zero.
Value LayerStepOf(DType dtype, const RealRange& range);

// The range that MXNet states for sums of products of int8 and `dtype`.
RealRange ProductRange(const RealRange& a, const RealRange& b, DType dtype);

// Integers times `factor`, rounded.
Value Rescale(Value q, const Operand& factor, DType dtype);

void RequireDType(Value x, DType dtype, const std::string& what);
void RequireEightBits(Value x, const std::string& what);

}  // namespace onnxferry::mxnet
