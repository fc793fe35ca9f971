#pragma once

#include "core/tensor.h"
#include "runtime_check/kernels/window.h"

namespace onnxferry::kernels {

// Images are [batch, channels, spatial...], with any number of spatial axes. Padding is zero.
// `bias` is [out channels], or undefined. Dtypes are as for MatMul, so 8-bit operands give int32.

// `weight` is [out channels, in channels / groups, kernel...].
Tensor Convolve(const Tensor& x, const Tensor& weight, const Tensor& bias, const Window& window,
                int64_t groups = 1);

// `weight` is [in channels, out channels / groups, kernel...]. Each element of `x` is a position
// of the window over the result, so `pad_before` crops the result and `output` ends it.
Tensor ConvolveTransposed(const Tensor& x, const Tensor& weight, const Tensor& bias,
                          const Window& window, int64_t groups = 1);

// Lays out what the window sees: [batch, channels * taps, output...].
Tensor ImageToColumns(const Tensor& x, const Window& window);

// Sums `columns` [batch, channels * taps, positions...] back into [batch, channels, output...].
Tensor ColumnsToImage(const Tensor& columns, const Window& window);

}  // namespace onnxferry::kernels
