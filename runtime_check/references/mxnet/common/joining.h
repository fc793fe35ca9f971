#pragma once

#include <optional>
#include <span>

#include "core/tensor.h"
#include "frontend/mxnet/attrs/joining.h"

namespace onnxferry::mxnet {

// A tensor and the axis to work along. Where no axis is given, the tensor is flattened.
struct AlongAxis {
  AlongAxis(const Tensor& input, std::optional<int64_t> given);
  Tensor x;
  int64_t axis;
};

Tensor Join(std::span<const Tensor> inputs, const ConcatAttrs& attrs);
Tensor Repeat(const Tensor& input, const RepeatAttrs& attrs);

}  // namespace onnxferry::mxnet
