#include "translators/mxnet/common/joining.h"

#include "onnx_emit/layers/repeat.h"

namespace onnxferry::mxnet {

Value FlatWithoutAxis(Value x, std::optional<int64_t> axis) {
  return axis ? x : Reshape(x, {x.count()});
}

Value Join(std::span<const Value> inputs, const ConcatAttrs& attrs) {
  Values parts;
  for (Value x : inputs) parts.push_back(FlatWithoutAxis(x, attrs.dim));
  return Concat(parts, attrs.dim.value_or(0));
}

Value Repeat(Value x, const RepeatAttrs& attrs) {
  // MXNet repeats any shape into an empty vector.
  if (attrs.repeats == 0) return Full(x.builder(), x.dtype(), {0}, 0);
  return RepeatAlong(FlatWithoutAxis(x, attrs.axis), attrs.axis.value_or(0), attrs.repeats);
}

}  // namespace onnxferry::mxnet
