#pragma once

#include "core/tensor.h"

namespace onnxferry::kernels {

// Which operands have their last two axes swapped before the product.
struct Transposes {
  bool a = false;
  bool b = false;
};

// NumPy's matmul: leading axes broadcast, and a vector stands for a row of `a` or a column of `b`.
//
// Floats are of one dtype, which the result keeps; halves are summed in float32. Integers may be
// mixed and are summed exactly, wrapping in the result's dtype: int32 for operands of 8 or 16 bits,
// and otherwise that of `a`. Values within ±255, such as 8-bit ones less a zero point, are fast.
Tensor MatMul(const Tensor& a, const Tensor& b, Transposes transposes = {});

// A dense layer, `x` [..., in] times the transpose of `weight` [out, in], plus `bias` [out] if it
// is defined. Dtypes are as for MatMul.
Tensor Linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

}  // namespace onnxferry::kernels
