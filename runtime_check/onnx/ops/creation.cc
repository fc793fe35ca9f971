// Operators that make a tensor from sizes and attributes.

#include <algorithm>
#include <cmath>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

Tensor Constant(const OpCall& call) {
  const OnnxNode& node = call.node;
  if (const auto* value = node.Find<float>("value_float")) return Tensor::Scalar(*value);
  if (const auto* value = node.Find<Floats>("value_floats")) return Tensor::Vector(*value);
  if (const auto* value = node.Find<int64_t>("value_int")) return Tensor::Scalar(*value);
  if (const auto* value = node.Find<Ints>("value_ints")) return Tensor::Vector(*value);
  if (const auto* value = node.Find<std::string>("value_string")) return Tensor::Scalar(*value);
  if (const auto* value = node.Find<Strings>("value_strings")) return Tensor::Vector(*value);
  return node.Get<Tensor>("value");
}

Tensor ConstantOfShape(const OpCall& call) {
  const Tensor value = call.node.Get("value", Tensor::Scalar(0.F));
  return kernels::Expand(value.Reshaped({}), call.input(0).ToVector<int64_t>());
}

int64_t RangeLength(const Tensor& start, const Tensor& limit, const Tensor& delta) {
  const auto step = delta.Item<double>();
  Require(step != 0, "the step is zero");
  // Large integers that lie close together differ only before they are converted.
  const long double distance =
      IsFloat(start.dtype())
          ? limit.Item<double>() - start.Item<double>()
          : static_cast<long double>(limit.Item<int64_t>()) - start.Item<int64_t>();
  const double length = std::ceil(static_cast<double>(distance) / step);
  Require(!std::isnan(length), "the range has no length");
  return static_cast<int64_t>(std::clamp(length, 0.0, 0x1p62));
}

Tensor Range(const OpCall& call) {
  const Tensor& start = call.input(0);
  const Tensor& delta = call.input(2);
  const Tensor steps = kernels::Iota(RangeLength(start, call.input(1), delta));
  return kernels::WithLane(start.dtype(), [&]<typename T>(T) {
    auto element = [first = start.Item<T>(), step = delta.Item<T>()](T i) {
      return first + i * step;
    };
    return kernels::MapIn<T>(steps.As(DTypeOf<T>()), element).As(start.dtype());
  });
}

// For each element of x's last two axes, on which diagonal it lies: its column less its row.
Tensor Diagonals(const Tensor& x) {
  if (x.count() == 0) return Tensor::Zeros(kInt64, x.shape());
  return kernels::Subtract(kernels::Iota(x.size(-1)),
                           kernels::Iota(x.size(-2)).Reshaped({x.size(-2), 1}));
}

Tensor EyeLike(const OpCall& call) {
  const Tensor& x = call.input(0);
  Require(x.rank() == 2, "expected a matrix, but found rank ", x.rank());
  return kernels::Equal(Diagonals(x), Tensor::Scalar(call.Int("k", 0)))
      .As(call.Type("dtype", x.dtype()));
}

Tensor Trilu(const OpCall& call) {
  const Tensor& x = call.input(0);
  const int64_t k = call.has(1) ? call.input(1).Item<int64_t>() : 0;
  const bool upper = call.Flag("upper", true);
  const Tensor kept = kernels::MapIn<int64_t>(
      Diagonals(x), [=](int64_t diagonal) { return upper ? diagonal >= k : diagonal <= k; });
  return kernels::Where(kept, x, Tensor::Zeros(x.dtype(), {}));
}

Tensor OneHot(const OpCall& call) {
  const Tensor& indices = call.input(0);
  const auto depth = call.input(1).Item<int64_t>();
  const Tensor values = call.input(2).Reshaped({2});
  const int64_t axis = ResolveAxis(call.Int("axis", -1), indices.rank() + 1);
  Shape classes(indices.rank() + 1 - axis, 1);
  classes[0] = depth;
  const Tensor hot = kernels::ZipIn<int64_t>(
      kernels::Stack(Tensors{indices.As(kInt64)}, axis), kernels::Iota(depth).Reshaped(classes),
      [=](int64_t index, int64_t place) { return index == place || index == place - depth; });
  return kernels::Where(hot, kernels::Pick(values, 0, 1), kernels::Pick(values, 0, 0));
}

constexpr OnnxOp kOps[] = {
    {"Constant", Constant}, {"ConstantOfShape", ConstantOfShape},
    {"EyeLike", EyeLike},   {"OneHot", OneHot},
    {"Range", Range},       {"Trilu", Trilu},
};

}  // namespace

std::span<const OnnxOp> CreationOps() { return kOps; }

}  // namespace onnxferry::ops
