#pragma once

// What the kernels of MXNet's oneDNN build have in common for quantised tensors.

#include "core/tensor.h"
#include "frontend/mxnet/attrs/quantized.h"

namespace onnxferry::mxnet {

inline constexpr float kInt32Range = 0x1p31F;

// The two tensors that follow quantised data.
struct MinMax {
  Tensor min;
  Tensor max;

  static MinMax Of(float min, float max);
  static MinMax Around(float reach) { return Of(-reach, reach); }
  static MinMax Of(const CalibrationAttrs& attrs);
  static MinMax Of(const Tensor& data);

  float MaxAbs() const;
  Tensors After(const Tensor& data) const { return {data, min, max}; }
};

// 127.5 for int8, and 255.5 for uint8.
float QuantizedRange(DType dtype);
float QuantizeScale(DType dtype, float max_abs);
inline float QuantizeScale(const Tensor& data, const MinMax& range) {
  return QuantizeScale(data.dtype(), range.MaxAbs());
}

// For sums of int8 times `b_type`.
MinMax RangeForMultiplication(const MinMax& a, const MinMax& b, DType b_type);

// As float32.
Tensor Times(const Tensor& x, float factor);
// oneDNN's change of type: scales, and for integers rounds to even and saturates.
Tensor Reorder(const Tensor& x, float scale, DType dtype);

}  // namespace onnxferry::mxnet
