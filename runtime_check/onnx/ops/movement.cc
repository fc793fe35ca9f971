// Operators that rearrange, cut, join and pad.

#include "runtime_check/kernels/movement.h"

#include <algorithm>

#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

Tensor Transpose(const OpCall& call) {
  Ints reversed = kernels::AllAxes(call.input(0).rank());
  std::ranges::reverse(reversed);
  return kernels::Transpose(call.input(0), call.IntList("perm", reversed));
}

Tensor Concat(const OpCall& call) {
  return kernels::Concat(call.inputs, ResolveAxis(call.Int("axis"), call.input(0).rank()));
}

Tensors Split(const OpCall& call) {
  const Tensor& x = call.input(0);
  const int64_t axis = ResolveAxis(call.Int("axis", 0), x.rank());
  const int64_t parts = call.output_count();
  Require(parts > 0, "there are no outputs");
  Ints sizes = call.IntsFrom("split", 1).value_or(Ints());
  if (sizes.empty()) {
    const int64_t size = x.size(axis);
    Require(size % parts == 0 || call.Int("num_outputs", 0) == parts, "size ", size,
            " does not split into ", parts, " equal parts");
    sizes.assign(parts, (size + parts - 1) / parts);
    sizes.back() = size - (parts - 1) * sizes[0];
  }
  Require(sizes.size() == parts, "found ", sizes.size(), " sizes for ", parts, " outputs");
  return kernels::Split(x, axis, sizes);
}

kernels::Range ClampedRange(int64_t start, int64_t end, int64_t step, int64_t size) {
  Require(step != 0, "a step is zero");
  if (size == 0) return {0, 0};
  step = std::clamp(step, -size, size);
  const int64_t backwards = step < 0;
  start = std::clamp<int64_t>(start < 0 ? start + size : start, 0, size - backwards);
  end = std::clamp(end < 0 ? end + size : end, -backwards, size - backwards);
  const int64_t distance = std::max<int64_t>(backwards ? start - end : end - start, 0);
  return {start, (distance + std::abs(step) - 1) / std::abs(step), step};
}

Tensor Slice(const OpCall& call) {
  const Tensor& x = call.input(0);
  const Ints starts = call.IntsFrom("starts", 1).value_or(Ints());
  const Ints ends = call.IntsFrom("ends", 2).value_or(Ints());
  const Ints axes = ResolveAxes(
      call.IntsFrom("axes", 3).value_or(kernels::AllAxes(std::ssize(starts))), x.rank());
  const Ints steps = call.IntsFrom("steps", 4).value_or(Ints(axes.size(), 1));
  Require(starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
          "the starts, ends, axes and steps differ in length");
  std::vector<kernels::Range> ranges;
  for (int64_t size : x.shape()) ranges.push_back({0, size});
  for (size_t i = 0; i < axes.size(); ++i) {
    ranges[axes[i]] = ClampedRange(starts[i], ends[i], steps[i], x.size(axes[i]));
  }
  return kernels::Slice(x, ranges);
}

Tensor Expand(const OpCall& call) {
  const Tensor& x = call.input(0);
  return kernels::Expand(x, kernels::BroadcastShapes(x.shape(), call.input(1).ToVector<int64_t>()));
}

Tensor Tile(const OpCall& call) {
  return kernels::Tile(call.input(0), call.input(1).ToVector<int64_t>());
}

kernels::PadMode PadModeNamed(const std::string& name) {
  if (name == "constant") return kernels::PadMode::kConstant;
  if (name == "edge") return kernels::PadMode::kEdge;
  if (name == "reflect") return kernels::PadMode::kReflect;
  Require(name == "wrap", "unknown mode \"", name, "\"");
  return kernels::PadMode::kWrap;
}

Tensor Pad(const OpCall& call) {
  const Tensor& x = call.input(0);
  const Ints pads = call.IntsFrom("pads", 1).value_or(Ints());
  const Ints axes =
      ResolveAxes(call.IntsFrom("axes", 3).value_or(kernels::AllAxes(x.rank())), x.rank());
  Require(pads.size() == 2 * axes.size(), "found ", pads.size(), " pads for ", axes.size(),
          " axes");
  Ints before(x.rank());
  Ints after(x.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    before[axes[i]] = pads[i];
    after[axes[i]] = pads[axes.size() + i];
  }
  const float* value = call.node.Find<float>("value");
  return kernels::Pad(x, before, after, PadModeNamed(call.String("mode", "constant")),
                      value ? Tensor::Full(x.dtype(), {}, *value) : call.optional(2));
}

Tensor CenterCropPad(const OpCall& call) {
  const Tensor& x = call.input(0);
  const Ints sizes = call.input(1).ToVector<int64_t>();
  const Ints axes = ResolveAxes(call.IntList("axes", kernels::AllAxes(x.rank())), x.rank());
  Require(sizes.size() == axes.size(), "found ", sizes.size(), " sizes for ", axes.size(), " axes");
  Ints before(x.rank());
  Ints after(x.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t growth = sizes[i] - x.size(axes[i]);
    before[axes[i]] = growth / 2;
    after[axes[i]] = growth - growth / 2;
  }
  return kernels::Pad(x, before, after, kernels::PadMode::kConstant);
}

// How DepthToSpace and SpaceToDepth trade channels for squares of pixels.
struct Blocks {
  explicit Blocks(const OpCall& call) : x(call.input(0)), side(call.Int("blocksize")) {
    const std::string mode = call.String("mode", "DCR");
    channel_first = mode == "CRD";
    Require(channel_first || mode == "DCR", "unknown mode \"", mode, "\"");
    Require(x.rank() == 4, "expected rank 4, but found rank ", x.rank());
    Require(side > 0 && NumElements(Shape{side, side}) > 0, "the block size must be positive");
  }

  const Tensor& x;
  int64_t side;
  bool channel_first;
};

Tensor DepthToSpace(const OpCall& call) {
  const auto [x, side, channel_first] = Blocks(call);
  const int64_t n = x.size(0), c = x.size(1) / side / side, h = x.size(2), w = x.size(3);
  const Tensor blocks =
      channel_first ? kernels::Transpose(x.Reshaped({n, c, side, side, h, w}), {0, 1, 4, 2, 5, 3})
                    : kernels::Transpose(x.Reshaped({n, side, side, c, h, w}), {0, 3, 4, 1, 5, 2});
  return blocks.Reshaped({n, c, h * side, w * side});
}

Tensor SpaceToDepth(const OpCall& call) {
  const auto [x, side, channel_first] = Blocks(call);
  const int64_t n = x.size(0), c = x.size(1), h = x.size(2) / side, w = x.size(3) / side;
  const Ints order = channel_first ? Ints{0, 1, 3, 5, 2, 4} : Ints{0, 3, 5, 1, 2, 4};
  return kernels::Transpose(x.Reshaped({n, c, h, side, w, side}), order)
      .Reshaped({n, c * side * side, h, w});
}

constexpr OnnxOp kOps[] = {
    {"CenterCropPad", CenterCropPad},
    {"Concat", Concat},
    {"DepthToSpace", DepthToSpace},
    {"Expand", Expand},
    {"Pad", Pad},
    {"Slice", Slice},
    {"SpaceToDepth", SpaceToDepth},
    {"Split", Split},
    {"Tile", Tile},
    {"Transpose", Transpose},
};

}  // namespace

std::span<const OnnxOp> MovementOps() { return kOps; }

}  // namespace onnxferry::ops
