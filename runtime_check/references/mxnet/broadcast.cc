// Operators that repeat a tensor along its axes of size 1.

#include "frontend/mxnet/attrs/broadcast.h"

#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensor BroadcastAxis(const Tensor& x, const BroadcastAxisAttrs& attrs) {
  Require(attrs.axis.size() == attrs.size.size(), "expected one size for each axis");
  Shape shape = x.shape();
  for (size_t i = 0; i < attrs.axis.size(); ++i) {
    const int64_t axis = CheckedAxis(attrs.axis[i], x.rank());
    Require(x.size(axis) == 1, "axis ", axis, " has size ", x.size(axis), ", not 1");
    shape[axis] = attrs.size[i];
  }
  return kernels::Expand(x, shape);
}

Tensor ExpandAtRank(const Tensor& x, const Shape& shape) {
  Require(std::ssize(shape) == x.rank(), "cannot broadcast ", ToString(x.shape()), " to ",
          ToString(shape), ", which has another rank");
  return kernels::Expand(x, shape);
}

Tensor BroadcastTo(const Tensor& x, const BroadcastToAttrs& attrs) {
  Shape shape = attrs.shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0) shape[axis] = x.size(axis);
  }
  return ExpandAtRank(x, shape);
}

Tensor BroadcastLike(const Tensor& x, const Tensor& like, const BroadcastLikeAttrs& attrs) {
  if (!attrs.lhs_axes || !attrs.rhs_axes) return ExpandAtRank(x, like.shape());
  BroadcastAxisAttrs along = {.axis = *attrs.lhs_axes};
  for (int64_t axis : *attrs.rhs_axes) along.size.push_back(like.size(axis));
  return BroadcastAxis(x, along);
}

constexpr Reference kBroadcast[] = {
    {"broadcast_axis", Bind<BroadcastAxis>, kExact},
    {"broadcast_to", Bind<BroadcastTo>, kExact},
    {"broadcast_like", Bind<BroadcastLike>, kExact},
};

}  // namespace

std::span<const Reference> BroadcastReferences() { return kBroadcast; }

}  // namespace onnxferry::mxnet
