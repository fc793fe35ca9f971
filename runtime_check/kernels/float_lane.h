#pragma once

#include "core/tensor.h"
#include "runtime_check/kernels/lanes.h"

namespace onnxferry::kernels {

// The float type in which `dtype` is computed.
inline DType FloatLane(DType dtype) {
  return WithFloatLane(dtype, []<typename T>(T) { return DTypeOf<T>(); });
}

inline Tensor Widened(const Tensor& x) { return x.As(FloatLane(x.dtype())); }

// Calls `compute` with the elements of `x` in their lane, as `const float*` or `const double*`,
// and converts the tensor that it returns back to the dtype of `x`.
template <typename Compute>
Tensor InFloatLane(const Tensor& x, const Compute& compute) {
  return WithFloatLane(x.dtype(), [&]<typename T>(T) {
    const Tensor wide = x.As(DTypeOf<T>());
    return compute(wide.values<T>().data()).As(x.dtype());
  });
}

}  // namespace onnxferry::kernels
