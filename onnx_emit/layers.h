#pragma once

// The layers of neural networks, at any opset. Each is ONNX's own operator where that is exact and
// ONNX Runtime runs it, and a formula elsewhere. Images are [batch, channels, spatial...]. Callers
// see to it that the operands' shapes suit each other.

#include <cstdint>
#include <vector>

#include "onnx_emit/ops.h"

namespace onnxferry {

// Casts a 16-bit float to float32, so that a formula of several steps rounds only once.
Value WidenHalf(Value x);

// Reshapes a vector so that it broadcasts along `axis` of `x`.
Value AlongAxis(Value vector, Value x, int64_t axis);

// How a window slides along one spatial axis.
struct WindowAxis {
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;  // For convolutions only.
  int64_t pad_before = 0;
  int64_t pad_after = 0;
  // For pools only: how far a window may reach past the padding. `stride - 1` rounds the number of
  // positions up, where it is otherwise rounded down.
  int64_t overhang = 0;

  int64_t span() const { return (kernel - 1) * dilation + 1; }
  bool AlwaysMeetsImage() const { return pad_before < kernel && pad_after + overhang < kernel; }
  // The number of positions that the window takes along an axis of this size.
  Size Positions(const Size& size) const;
};
using Window = std::vector<WindowAxis>;

// The shape of the result of sliding `window` over `x`.
Sizes WindowedShape(Value x, const Size& channels, const Window& window);
// `kernel_shape`, `strides` and `pads`, and `dilations` if there are any.
OnnxAttributes WindowAttributes(const Window& window);

// `bias` may be left out. `weight` is [out channels, in channels / groups, kernel...].
Value Conv(Value x, Value weight, Value bias, const Window& window, int64_t groups);
// `weight` is [in channels, out channels / groups, kernel...]. The pads crop the result, and a
// negative `pad_after`, which must be shorter than the stride, extends it.
Value ConvTranspose(Value x, Value weight, Value bias, Window window, int64_t groups);
// `x` [..., in] times the transpose of `weight` [out, in], plus `bias` [out].
Value Linear(Value x, Value weight, Value bias);

// Padding takes no part, and a window with nothing else in it gives the lowest finite number. What
// a NaN does is up to the runtime.
Value MaxPool(Value x, Window window);

// What an average divides by: the number of a window's taps that lie...
enum class Divisor : std::uint8_t {
  kImage,        // on the image,
  kPaddedImage,  // on the image or its padding, but not on the overhang,
  kKernel,       // anywhere.
};
// A window with no such taps gives 0.
Value AveragePool(Value x, Window window, Divisor divisor);
Value SumPool(Value x, const Window& window);
Value GlobalMaxPool(Value x);
Value GlobalAveragePool(Value x);
// Along an axis of size n, element i of m averages [floor(i * n / m), ceil((i + 1) * n / m)).
Value AdaptiveAveragePool(Value x, const Ints& spatial_sizes);

// Repeats each pixel `times` times along every spatial axis.
Value RepeatPixels(Value x, const Size& times);
// Aligns the centres of the corner pixels, or else the images' edges. Either way, an axis that is
// resized to one element reads element 0.
Value ResizeLinear(Value x, const Sizes& spatial_sizes, bool align_corners);

// The vectors that follow a normalisation.
struct ScaleAndShift {
  Value scale;
  Value shift;
};

struct Standardized {
  Value values;     // (x - mean) / deviation
  Value mean;       // Shaped as x, with ones for the axes that it covers.
  Value deviation;  // sqrt(variance + epsilon), likewise.
};
// The results are widened as by WidenHalf.
Standardized Standardize(Value x, const Ints& axes, double epsilon);

// The vectors may be of any float type.
Value BatchNormalization(Value x, int64_t axis, Value mean, Value variance, double epsilon,
                         const ScaleAndShift& affine);
// Normalises along `axis` alone.
Value LayerNormalization(Value x, int64_t axis, float epsilon, const ScaleAndShift& affine);
Value InstanceNormalization(Value x, float epsilon, const ScaleAndShift& affine);
// x / (bias + alpha * mean of the squares in `size` channels) ^ beta. The size is odd.
Value LocalResponseNormalization(Value x, int64_t size, float alpha, float beta, float bias);

Value LeakyRelu(Value x, float slope);
// `slope` broadcasts to x.
Value PRelu(Value x, Value slope);
Value Elu(Value x, float alpha);
Value Selu(Value x);
Value Gelu(Value x);
// Gelu, approximated with a tanh.
Value GeluByTanh(Value x);
Value Softplus(Value x);
Value Softsign(Value x);

// Booleans that are drawn anew in each run, each false with probability `ratio`.
Value RandomMask(Builder& builder, const Sizes& shape, float ratio);

}  // namespace onnxferry
