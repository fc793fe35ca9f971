#pragma once

// The attributes that convolution and pooling share: strides, dilations, pads and auto_pad.

#include "runtime_check/kernels/window.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry {

// The window that slides over an input of shape [batch, channels, spatial...].
kernels::Window ReadWindow(const OpCall& call, const Shape& input, const Ints& kernel);

// The window of a transposed convolution, which has a position for each element of the input.
kernels::Window ReadTransposedWindow(const OpCall& call, const Shape& input, const Ints& kernel);

// The kernel sizes of a convolution's weight, which `kernel_shape` may repeat.
Ints KernelOf(const OpCall& call, const Tensor& weight);

}  // namespace onnxferry
