// Operators that repeat a tensor along its axes of size 1.

#include "frontend/mxnet/attrs/broadcast.h"

#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value Stretch(Value x, const Sizes& shape) {
  RequireRank(x, std::ssize(shape), "the broadcast input");
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (x.size(axis) != 1) RequireEqual(x.size(axis), shape[axis], "the size of an axis, if not 1");
  }
  return Expand(x, shape);
}

Value StretchAxes(Value x, const Ints& axes, const Sizes& sizes) {
  RequireEqual(sizes.size(), axes.size(), "the number of sizes, one for each axis");
  Sizes shape = x.shape();
  for (size_t i = 0; i < axes.size(); ++i) {
    Size& size = shape[x.Axis(axes[i])];
    RequireEqual(size, 1, "the size of a broadcast axis");
    RequireAtLeast(sizes[i], 0, "the size to broadcast to");
    size = sizes[i];
  }
  return Expand(x, shape);
}

Value BroadcastAxis(Value x, const BroadcastAxisAttrs& attrs) {
  return StretchAxes(x, attrs.axis, ToSizes(attrs.size));
}

Value BroadcastTo(Value x, const BroadcastToAttrs& attrs) {
  RequireRank(x, std::ssize(attrs.shape), "the broadcast input");
  Sizes shape = x.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    RequireAtLeast(attrs.shape[axis], 0, "the size to broadcast to");
    if (attrs.shape[axis] != 0) shape[axis] = attrs.shape[axis];
  }
  return Stretch(x, shape);
}

Value BroadcastLike(Value x, Value like, const BroadcastLikeAttrs& attrs) {
  if (!attrs.lhs_axes || !attrs.rhs_axes) return Stretch(x, like.shape());
  Require(!attrs.lhs_axes->empty(), "lhs_axes must list at least one axis");
  Sizes sizes;
  for (int64_t axis : *attrs.rhs_axes) sizes.push_back(like.size(axis));
  return StretchAxes(x, *attrs.lhs_axes, sizes);
}

constexpr Translator kBroadcast[] = {
    {"broadcast_axis", Bind<BroadcastAxis>},
    {"broadcast_to", Bind<BroadcastTo>},
    {"broadcast_like", Bind<BroadcastLike>},
};

}  // namespace

std::span<const Translator> BroadcastTranslators() { return kBroadcast; }

}  // namespace onnxferry::mxnet
