#pragma once

#include "core/tensor.h"
#include "runtime_check/kernels/window.h"

namespace onnxferry::kernels {

// Images are [batch, channels, spatial...], of floats or of integers of up to 32 bits. Results
// keep the dtype, and integer averages truncate. Taps on padding take no part.

// The window that covers the whole of each image of this shape.
Window GlobalWindow(const Shape& input);

// Starts from the lowest finite number, and passes over NaN.
Tensor MaxPool(const Tensor& x, const Window& window);

// Where the first maximum of each window is, as an int64 offset into its own image plane, or -1.
Tensor ArgMaxPool(const Tensor& x, const Window& window);

Tensor SumPool(const Tensor& x, const Window& window);

// What an average divides by: the number of a window's taps that lie...
enum class Divisor : std::uint8_t {
  kImage,        // on the image,
  kPaddedImage,  // on the image, `pad_before` or `pad_after`,
  kKernel,       // anywhere.
};
// A window with no such taps gives 0.
Tensor AveragePool(const Tensor& x, const Window& window, Divisor divisor);

}  // namespace onnxferry::kernels
