// Reductions, running totals and sorting.

#include <cmath>

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/kernels/sort.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

using kernels::Reduction;

Ints ReducedAxes(const OpCall& call) {
  const int64_t rank = call.input(0).rank();
  const Ints axes = call.IntsFrom("axes", 1).value_or(Ints());
  const bool all = axes.empty() && !call.Flag("noop_with_empty_axes");
  return all ? kernels::AllAxes(rank) : ResolveAxes(axes, rank);
}

Tensor Reduce(const OpCall& call, const Tensor& x, Reduction reduction) {
  return kernels::Reduce(x, reduction, ReducedAxes(call), call.Flag("keepdims", true));
}

template <Reduction kReduction>
Tensor Plain(const OpCall& call) {
  return Reduce(call, call.input(0), kReduction);
}

// A reduction of several steps, which are not rounded to the dtype in between.
template <Tensor (*kSteps)(const OpCall&, const Tensor&)>
Tensor Composite(const OpCall& call) {
  const Tensor& x = call.input(0);
  const DType lane = kernels::WithLane(x.dtype(), []<typename T>(T) { return DTypeOf<T>(); });
  return kSteps(call, x.As(lane)).As(x.dtype());
}

Tensor Log(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) { return std::log(v); });
}

Tensor L1(const OpCall& call, const Tensor& x) {
  const Tensor magnitudes = kernels::Map(x, [](auto v) { return v > 0 ? v : 0 - v; });
  return Reduce(call, magnitudes, Reduction::kSum);
}

Tensor SumSquare(const OpCall& call, const Tensor& x) {
  return Reduce(call, kernels::Multiply(x, x), Reduction::kSum);
}

Tensor L2(const OpCall& call, const Tensor& x) {
  return kernels::MapFloats(SumSquare(call, x), [](auto v) { return std::sqrt(v); });
}

Tensor LogSum(const OpCall& call, const Tensor& x) { return Log(Reduce(call, x, Reduction::kSum)); }

Tensor LogSumExp(const OpCall& call, const Tensor& input) {
  const Tensor x = IsFloat(input.dtype()) ? input : input.As(kFloat64);
  const Tensor shift =
      kernels::MapFloats(kernels::Reduce(x, Reduction::kMax, ReducedAxes(call), true),
                         [](auto peak) { return std::isfinite(peak) ? peak : 0; });
  const Tensor shifted = LogSum(call, kernels::Exp(kernels::Subtract(x, shift)));
  return kernels::Add(shifted, shift.Reshaped(shifted.shape()));
}

// ONNX leaves open what a NaN does. This is what ONNX Runtime does.
template <Tensor (*kKernel)(const Tensor&, int64_t, bool, kernels::Contest)>
Tensor Position(const OpCall& call) {
  const Tensor& x = call.input(0);
  return kKernel(x, ResolveAxis(call.Int("axis", 0), x.rank()), call.Flag("keepdims", true),
                 {.last_wins_ties = call.Flag("select_last_index"), .nan_wins = false});
}

template <Tensor (*kKernel)(const Tensor&, int64_t, bool)>
Tensor Cumulative(const OpCall& call) {
  const int64_t axis = ResolveAxis(call.input(1).Item<int64_t>(), call.input(0).rank());
  auto oriented = [&](const Tensor& x) {
    return call.Flag("reverse") ? kernels::Reverse(x, axis) : x;
  };
  return oriented(kKernel(oriented(call.input(0)), axis, call.Flag("exclusive")));
}

Tensors TopK(const OpCall& call) {
  const Tensor& x = call.input(0);
  const int64_t axis = ResolveAxis(call.Int("axis", -1), x.rank());
  const Tensor positions = kernels::TopPositions(
      x, axis,
      call.Flag("largest", true) ? kernels::Order::kDescending : kernels::Order::kAscending,
      call.has(1) ? call.input(1).Item<int64_t>() : call.Int("k"));
  return {kernels::GatherElements(x, positions, axis), positions};
}

Tensors Unique(const OpCall& call) {
  const auto* named_axis = call.node.Find<int64_t>("axis");
  const Tensor x = named_axis ? call.input(0) : call.input(0).Reshaped({call.input(0).count()});
  const int64_t axis = named_axis ? ResolveAxis(*named_axis, x.rank()) : 0;
  const kernels::Groups groups = kernels::GroupEqualSlices(x, axis);
  Tensor first = Tensor::Vector(groups.first);
  Tensor group_of = Tensor::Vector(groups.group_of);
  Tensor sizes = Tensor::Vector(groups.sizes);
  if (!call.Flag("sorted", true)) {
    const Tensor order = kernels::ArgSort(first, 0, kernels::Order::kAscending);
    first = kernels::Gather(first, order, 0);
    sizes = kernels::Gather(sizes, order, 0);
    group_of = kernels::Gather(kernels::ArgSort(order, 0, kernels::Order::kAscending), group_of, 0);
  }
  return {kernels::Gather(x, first, axis), first, group_of, sizes};
}

constexpr OnnxOp kOps[] = {
    {"ArgMax", Position<kernels::ArgMax>},
    {"ArgMin", Position<kernels::ArgMin>},
    {"CumProd", Cumulative<kernels::CumulativeProduct>},
    {"CumSum", Cumulative<kernels::CumulativeSum>},
    {"ReduceL1", Composite<L1>},
    {"ReduceL2", Composite<L2>},
    {"ReduceLogSum", Composite<LogSum>},
    {"ReduceLogSumExp", Composite<LogSumExp>},
    {"ReduceMax", Plain<Reduction::kMax>},
    {"ReduceMean", Plain<Reduction::kMean>},
    {"ReduceMin", Plain<Reduction::kMin>},
    {"ReduceProd", Plain<Reduction::kProduct>},
    {"ReduceSum", Plain<Reduction::kSum>},
    {"ReduceSumSquare", Composite<SumSquare>},
    {"TopK", TopK},
    {"Unique", Unique},
};

}  // namespace

std::span<const OnnxOp> ReductionOps() { return kOps; }

}  // namespace onnxferry::ops
