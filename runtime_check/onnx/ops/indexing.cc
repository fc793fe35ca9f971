// Operators that select or replace elements by index.

#include "runtime_check/kernels/indexing.h"

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

int64_t Axis(const OpCall& call) { return ResolveAxis(call.Int("axis", 0), call.input(0).rank()); }

const Tensor& Indices(const OpCall& call) {
  const Tensor& indices = call.input(1);
  if (!IsInteger(indices.dtype())) Reject("the indices are ", ToString(indices.dtype()));
  return indices;
}

kernels::Update UpdateRule(const OpCall& call) {
  const std::string name = call.String("reduction", "none");
  if (name == "none") return kernels::Update::kReplace;
  if (name == "add") return kernels::Update::kAdd;
  if (name == "mul") return kernels::Update::kMultiply;
  if (name == "max") return kernels::Update::kMax;
  if (name != "min") Refuse("the reduction \"", name, "\" is not supported");
  return kernels::Update::kMin;
}

Tensor Gather(const OpCall& call) {
  return kernels::Gather(call.input(0), Indices(call), Axis(call));
}

Tensor GatherElements(const OpCall& call) {
  return kernels::GatherElements(call.input(0), Indices(call), Axis(call));
}

Tensor GatherND(const OpCall& call) {
  return kernels::GatherND(call.input(0), Indices(call), call.Int("batch_dims", 0));
}

Tensor ScatterElements(const OpCall& call) {
  return kernels::ScatterElements(call.input(0), Indices(call), call.input(2), Axis(call),
                                  UpdateRule(call));
}

Tensor ScatterND(const OpCall& call) {
  return kernels::ScatterND(call.input(0), Indices(call), call.input(2), UpdateRule(call));
}

Tensor NonZero(const OpCall& call) { return kernels::NonZeroCoordinates(call.input(0)); }

Tensor Compress(const OpCall& call) {
  const Tensor& x = call.input(0);
  const Tensor kept = kernels::NonZeroPositions(call.input(1));
  if (call.node.Find<int64_t>("axis")) return kernels::Gather(x, kept, Axis(call));
  return kernels::Gather(x.Reshaped({x.count()}), kept, 0);
}

Tensor ReverseSequence(const OpCall& call) {
  const Tensor& x = call.input(0);
  const Ints axes = ResolveAxes({call.Int("time_axis", 0), call.Int("batch_axis", 1)}, x.rank());
  auto along = [&](const Tensor& vector, int64_t axis) {
    Shape shape(x.rank(), 1);
    shape[axis] = x.size(axis);
    return vector.Reshaped(shape);
  };
  const int64_t steps = x.size(axes[0]);
  for (int64_t length : call.input(1).values<int64_t>()) {
    Require(length >= 0 && length <= steps, "length ", length, " does not fit ", steps, " steps");
  }
  const Tensor sources = kernels::ZipIn<int64_t>(
      along(kernels::Iota(steps), axes[0]), along(call.input(1), axes[1]),
      [](int64_t step, int64_t length) { return step < length ? length - 1 - step : step; });
  return kernels::GatherElements(x, kernels::Expand(sources, x.shape()), axes[0]);
}

constexpr OnnxOp kOps[] = {
    {"Compress", Compress},
    {"Gather", Gather},
    {"GatherElements", GatherElements},
    {"GatherND", GatherND},
    {"NonZero", NonZero},
    {"ReverseSequence", ReverseSequence},
    {"Scatter", ScatterElements},
    {"ScatterElements", ScatterElements},
    {"ScatterND", ScatterND},
};

}  // namespace

std::span<const OnnxOp> IndexingOps() { return kOps; }

}  // namespace onnxferry::ops
