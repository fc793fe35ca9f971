#pragma once

#include <optional>
#include <span>

#include "frontend/mxnet/attrs/joining.h"
#include "onnx_emit/ops.h"

namespace onnxferry::mxnet {

// Where no axis is given, operators work along the flattened input.
Value FlatWithoutAxis(Value x, std::optional<int64_t> axis);

Value Join(std::span<const Value> inputs, const ConcatAttrs& attrs);
Value Repeat(Value x, const RepeatAttrs& attrs);

}  // namespace onnxferry::mxnet
