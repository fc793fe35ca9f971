// Operators that read or change a shape, and leave the elements in their order.

#include <algorithm>

#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

Tensor Identity(const OpCall& call) { return call.input(0); }

Tensor ShapeOf(const OpCall& call) {
  const Tensor& x = call.input(0);
  auto place = [&](int64_t axis) {
    return x.shape().begin() + std::clamp<int64_t>(axis < 0 ? axis + x.rank() : axis, 0, x.rank());
  };
  const auto start = place(call.Int("start", 0));
  return Tensor::Vector(Ints(start, std::max(start, place(call.Int("end", x.rank())))));
}

Tensor SizeOf(const OpCall& call) { return Tensor::Scalar(call.input(0).count()); }

Tensor Reshape(const OpCall& call) {
  const Tensor& x = call.input(0);
  Shape shape = call.input(1).ToVector<int64_t>();
  if (!call.Flag("allowzero")) {
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      if (shape[axis] == 0) shape[axis] = x.size(axis);
    }
  }
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    const int64_t others = NumElements(shape);
    Require(others > 0, "a size of -1 cannot be worked out beside a size of 0");
    *open = x.count() / others;
  }
  return x.Reshaped(shape);
}

Tensor Flatten(const OpCall& call) {
  const Tensor& x = call.input(0);
  const int64_t named = call.Int("axis", 1);
  const int64_t axis = named == x.rank() ? named : ResolveAxis(named, x.rank());
  const std::span<const int64_t> sizes = x.shape();
  return x.Reshaped({NumElements(sizes.first(axis)), NumElements(sizes.subspan(axis))});
}

Tensor Squeeze(const OpCall& call) {
  const Tensor& x = call.input(0);
  Shape shape = x.shape();
  const Ints axes = ResolveAxes(call.IntsFrom("axes", 1).value_or(Ints()), x.rank());
  constexpr int64_t kDropped = -1;
  for (int64_t axis : axes) {
    Require(shape[axis] == 1, "axis ", axis, " has size ", shape[axis], ", not 1");
    shape[axis] = kDropped;
  }
  std::erase(shape, axes.empty() ? 1 : kDropped);
  return x.Reshaped(shape);
}

Tensor Unsqueeze(const OpCall& call) {
  const Tensor& x = call.input(0);
  const std::optional<Ints> named = call.IntsFrom("axes", 1);
  Require(named && named->size() <= kMaxRank, "expected a list of at most ", kMaxRank, " axes");
  Ints axes = ResolveAxes(*named, x.rank() + std::ssize(*named));
  std::ranges::sort(axes);
  Shape shape = x.shape();
  for (int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return x.Reshaped(shape);
}

constexpr OnnxOp kOps[] = {
    {"Flatten", Flatten}, {"Identity", Identity}, {"Reshape", Reshape},     {"Shape", ShapeOf},
    {"Size", SizeOf},     {"Squeeze", Squeeze},   {"Unsqueeze", Unsqueeze},
};

}  // namespace

std::span<const OnnxOp> ShapeOps() { return kOps; }

}  // namespace onnxferry::ops
