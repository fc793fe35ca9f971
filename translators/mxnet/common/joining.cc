#include "translators/mxnet/common/joining.h"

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
  x = FlatWithoutAxis(x, attrs.axis);
  const int64_t axis = x.Axis(attrs.axis.value_or(0));
  Sizes repeats(x.rank() + 1, 1);
  repeats[axis + 1] = attrs.repeats;
  Sizes shape = x.shape();
  shape[axis] = shape[axis] * attrs.repeats;
  return Reshape(Tile(Unsqueeze(x, {axis + 1}), repeats), shape);
}

}  // namespace onnxferry::mxnet
