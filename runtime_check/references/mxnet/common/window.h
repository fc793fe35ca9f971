#pragma once

// Where MXNet places the windows of convolutions and pools.

#include "core/tensor.h"
#include "frontend/mxnet/attrs/convolution.h"
#include "frontend/mxnet/attrs/pooling.h"
#include "runtime_check/kernels/window.h"

namespace onnxferry::mxnet {

Tensor ToChannelsFirst(const Tensor& x, const WindowAttrs& attrs);
Tensor FromChannelsFirst(const Tensor& x, const WindowAttrs& attrs);

// For an image with its channels first.
kernels::Window WindowOver(const Tensor& x, const ConvolutionAttrs& attrs);
kernels::Window WindowOver(const Tensor& x, const PoolingAttrs& attrs);

}  // namespace onnxferry::mxnet
