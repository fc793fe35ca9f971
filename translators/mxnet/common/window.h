#pragma once

// The geometry of convolutions, dense layers and pools, whatever their element types. Each function
// states the demands on its operands' shapes, and takes images with their channels first.

#include <optional>

#include "frontend/mxnet/attrs/convolution.h"
#include "frontend/mxnet/attrs/pooling.h"
#include "onnx_emit/layers.h"

namespace onnxferry::mxnet {

// Demands the rank that suits the kernel, and undoes the layout of an image or a weight.
Value ChannelsFirst(Value x, const WindowAttrs& attrs, const std::string& what);
Value InLayout(Value x, const WindowAttrs& attrs);

// The bias as a vector, or no value with `no_bias`.
Value CheckedBias(std::optional<Value> bias, bool no_bias, int64_t channels);

Window ConvolutionWindow(Value x, Value weight, const ConvolutionAttrs& attrs);
// Its pads are zero where `target_shape` decides them.
Window DeconvolutionWindow(Value x, Value weight, const DeconvolutionAttrs& attrs);
// Not for a global pool.
Window PoolingWindow(Value x, const PoolingAttrs& attrs);

// `x` with the features that `weight` takes along its last axis.
Value DenseFeatures(Value x, Value weight, const FullyConnectedAttrs& attrs);

}  // namespace onnxferry::mxnet
