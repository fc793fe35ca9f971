// The operators of ops.h that move data or make it.

#include <algorithm>
#include <limits>

#include "onnx_emit/graph.h"
#include "onnx_emit/ops.h"
#include "onnx_emit/ops/rearranging.h"

namespace onnxferry {
namespace {

constexpr int64_t kPastEnd = std::numeric_limits<int64_t>::max();
constexpr int64_t kBeforeStart = std::numeric_limits<int64_t>::lowest();

// ONNX would take a negative size for something else: a code, or a size that is not known.
void RequireNotNegative(const Sizes& sizes) {
  for (const Size& size : sizes) RequireAtLeast(size, 0, "a size");
}

Size LengthOf(const Interval& interval, const Size& size) {
  const bool forward = interval.step > 0;
  // Backward, a bound is shifted by one, so that both directions clamp to [0, size].
  auto clamped = [&](const Size& bound) {
    const Size shifted = forward ? bound : bound + 1;
    if (bound == 0 && forward) return bound;
    return bound.number() < 0 ? Max(size + shifted, 0) : Min(shifted, size);
  };
  for (const std::optional<Size>& bound : {interval.begin, interval.end}) {
    if (bound && !bound->known()) return kUnknownSize;
  }
  const Size begin = interval.begin ? clamped(*interval.begin) : forward ? 0 : size;
  const Size end = interval.end ? clamped(*interval.end) : forward ? size : 0;
  // ONNX clamps the start of a backward slice to the first element.
  const Size span = forward ? end - begin : Max(begin, Min(size, 1)) - end;
  if (!interval.begin && !interval.end) return CeilDiv(size, std::abs(interval.step));
  if (!span.known()) return span == size && interval.step == 1 ? size : kUnknownSize;
  return CeilDiv(Max(span, 0), std::abs(interval.step));
}

Value EmitSlice(Value x, const std::vector<Interval>& intervals, Sizes shape) {
  Sizes starts, ends, axes, steps;
  for (const Interval& interval : intervals) {
    const int64_t axis = x.Axis(interval.axis);
    if (interval.step == 1 && shape[axis] == x.size(axis)) continue;
    const bool forward = interval.step > 0;
    starts.push_back(interval.begin.value_or(forward ? 0 : -1));
    ends.push_back(interval.end.value_or(forward ? kPastEnd : kBeforeStart));
    axes.emplace_back(axis);
    steps.emplace_back(interval.step);
  }
  if (axes.empty()) return x;
  Builder& builder = x.builder();
  const bool plain = std::ranges::count(steps, 1) == steps.size();
  return Emit("Slice",
              {x, builder.Vector(starts), builder.Vector(ends), builder.Vector(axes),
               plain ? Value() : builder.Vector(steps)},
              {}, std::move(shape));
}

// Runs a scatter. ONNX Runtime cannot reduce half floats or booleans there.
Value Scatter(const std::string& op, const Values& operands, OnnxAttributes attributes,
              const std::string& reduction) {
  const Value x = operands[0];
  if (reduction == "none") return Emit(op, operands, std::move(attributes));
  const bool arithmetic = reduction == "add" || reduction == "mul";
  x.builder().RequireOpset(arithmetic ? 16 : 18, op + " with the reduction " + reduction);
  attributes.emplace_back("reduction", reduction);
  const bool lacking = x.dtype() == kFloat16 || x.dtype() == kBFloat16 || x.dtype() == kBool;
  const DType carrier = lacking ? kFloat32 : x.dtype();
  return Cast(Emit(op, {Cast(x, carrier), operands[1], Cast(operands[2], carrier)}, attributes),
              x.dtype());
}

}  // namespace

Ints PermutationOf(const Node& transpose) {
  Ints reversed = AxisRange(0, transpose.inputs[0].rank());
  std::ranges::reverse(reversed);
  return transpose.ToOnnx().Get("perm", reversed);
}

std::optional<Sizes> AsConstantCodes(Value x, Sizes shape) {
  for (int64_t axis = 0; axis < std::min(x.rank(), std::ssize(shape)); ++axis) {
    if (!shape[axis].known() && shape[axis] == x.size(axis)) shape[axis] = 0;
  }
  const auto unknown = std::ranges::find_if_not(shape, &Size::known);
  if (unknown != shape.end()) *unknown = -1;
  return AllKnown(shape) ? std::optional(shape) : std::nullopt;
}

Value Reshape(Value x, Sizes shape) {
  const auto inferred = std::ranges::find(shape, -1);
  if (inferred != shape.end()) *inferred = 1;
  RequireNotNegative(shape);
  const Sizes asked = shape;
  if (inferred != shape.end()) *inferred = x.count() / Product(shape);
  const Size count = Product(shape);
  if (count.known() && x.count().known() && count != x.count()) {
    Reject("cannot reshape ", ToString(x.shape()), " to ",
           inferred == shape.end() ? "" : "a multiple of ", ToString(asked));
  }
  RequireEqual(x.count(), count, "the number of elements");

  if (const Node* earlier = ProducerIf(x, "Reshape")) x = earlier->inputs[0];
  if (shape == x.shape()) return x;
  Builder& builder = x.builder();
  const Symbols& symbols = builder.graph().symbols;
  if (!symbols.MayBeZero(count) && !symbols.MayBeZero(x.count())) {
    const Sizes codes = AsConstantCodes(x, shape).value_or(shape);
    return Emit("Reshape", {x, builder.Vector(codes)}, {}, shape);
  }
  if (count == 0) return Full(builder, x.dtype(), shape, 0);
  if (shape.size() == 1) return Emit("Reshape", {x, builder.Vector({-1})}, {}, shape);
  if (builder.opset() >= 14) {
    return Emit("Reshape", {x, builder.Vector(shape)}, {{"allowzero", 1}}, shape);
  }
  // Before opset 14 a 0 keeps the input's size, which serves only if that is the size that is
  // meant.
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (symbols.MayBeZero(shape[axis]) && (axis >= x.rank() || shape[axis] != x.size(axis))) {
      builder.RequireOpset(14, "reshaping a tensor that may be empty");
    }
  }
  return Emit("Reshape", {x, builder.Vector(shape)}, {}, shape);
}

Value Transpose(Value x, const Ints& permutation) {
  Ints axes;
  for (int64_t axis : permutation) axes.push_back(x.Axis(axis));
  const Ints identity = AxisRange(0, x.rank());
  if (!std::ranges::is_permutation(axes, identity)) {
    Reject("axes ", ToString(permutation), " must name each of the ", x.rank(), " axes once");
  }
  if (const Node* earlier = ProducerIf(x, "Transpose")) {
    const Ints first = PermutationOf(*earlier);
    for (int64_t& axis : axes) axis = first[axis];
    x = earlier->inputs[0];
  }
  return axes == identity ? x : Emit("Transpose", {x}, {{"perm", axes}});
}

Value MoveAxis(Value x, int64_t from, int64_t to) {
  Ints axes = AxisRange(0, x.rank());
  axes.erase(axes.begin() + x.Axis(from));
  axes.insert(axes.begin() + x.Axis(to), x.Axis(from));
  return Transpose(x, axes);
}

Value Squeeze(Value x, const Ints& axes) {
  if (axes.empty()) return x;
  Sizes squeezed;
  Sizes shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::none_of(axes, [&](int64_t listed) { return x.Axis(listed) == axis; })) {
      shape.push_back(x.size(axis));
      continue;
    }
    RequireEqual(x.size(axis), 1, absl::StrCat("the size of axis ", axis, ", which is removed"));
    squeezed.emplace_back(axis);
  }
  Require(squeezed.size() == axes.size(), "axes ", ToString(axes), " must each name another axis");
  return Emit("Squeeze", {x, x.builder().Vector(squeezed)}, {}, shape);
}

Value Unsqueeze(Value x, const Ints& axes) {
  if (axes.empty()) return x;
  const int64_t rank = x.rank() + std::ssize(axes);
  Ints added;
  for (int64_t axis : axes) {
    Require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for a rank-", rank,
            " result");
    added.push_back(axis < 0 ? axis + rank : axis);
  }
  std::ranges::sort(added);
  return Emit("Unsqueeze", {x, x.builder().Vector(ToSizes(added))});
}

Value Expand(Value x, const Sizes& shape) {
  if (shape == x.shape()) return x;
  RequireNotNegative(shape);
  const int64_t added = std::ssize(shape) - x.rank();
  auto refuse = [&] { Reject("cannot broadcast ", ToString(x.shape()), " to ", ToString(shape)); };
  if (added < 0) refuse();
  Sizes target = shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const Size& from = x.size(axis);
    Size& to = target[added + axis];
    if (from.known() && to.known() && from != 1 && from != to) refuse();
    // Expand keeps a size where it is given 1, so only sizes that grow need to be computed.
    if (from == to && !to.known()) to = 1;
  }
  return Emit("Expand", {x, x.builder().Vector(target)}, {}, shape);
}

Value Tile(Value x, const Sizes& repeats) {
  RequireRank(x, std::ssize(repeats), "the tiled input");
  RequireNotNegative(repeats);
  Sizes shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) shape.push_back(x.size(axis) * repeats[axis]);
  return shape == x.shape() ? x : Emit("Tile", {x, x.builder().Vector(repeats)}, {}, shape);
}

Value Concat(const Values& parts, int64_t axis) {
  Require(!parts.empty(), "there is nothing to join");
  axis = parts[0].Axis(axis);
  if (parts.size() == 1) return parts[0];
  Sizes shape = parts[0].shape();
  Size length = 0;
  for (Value part : parts) {
    RequireRank(part, parts[0].rank(), "each joined input");
    shape[axis] = part.size(axis);
    shape = RequireEqual(part.shape(), shape, "the shape of a joined input");
    length = length + part.size(axis);
  }
  shape[axis] = length;
  return Emit("Concat", parts, {{"axis", axis}}, shape);
}

Value Stack(const Values& parts, int64_t axis) {
  Values layers;
  for (Value part : parts) layers.push_back(Unsqueeze(part, {axis}));
  return Concat(layers, axis);
}

Values Split(Value x, int64_t axis, const Sizes& lengths) {
  axis = x.Axis(axis);
  RequireNotNegative(lengths);
  Size total = 0;
  std::vector<Sizes> shapes;
  for (const Size& length : lengths) {
    total = total + length;
    shapes.push_back(x.shape());
    shapes.back()[axis] = length;
  }
  RequireEqual(x.size(axis), total, "the length of the axis that is split");
  if (lengths.size() == 1) return {x};
  Builder& builder = x.builder();
  const int parts = static_cast<int>(lengths.size());
  if (AllKnown(lengths) || std::ranges::count(lengths, lengths[0]) < parts) {
    return EmitMany("Split", {x, builder.Vector(lengths)}, parts, {{"axis", axis}}, shapes);
  }
  OnnxAttributes attributes = {{"axis", axis}};
  if (builder.opset() >= 18) attributes.emplace_back("num_outputs", parts);
  return EmitMany("Split", {x}, parts, attributes, shapes);
}

Value Slice(Value x, const std::vector<Interval>& intervals) {
  Sizes shape = x.shape();
  for (const Interval& interval : intervals) {
    Require(interval.step != 0 && interval.step != kBeforeStart, "a slice cannot have a step of ",
            interval.step);
    shape[x.Axis(interval.axis)] = LengthOf(interval, x.size(interval.axis));
  }
  return EmitSlice(x, intervals, std::move(shape));
}

Value Narrow(Value x, int64_t axis, const Size& begin, const Size& length) {
  RequireNotNegative({begin, length});
  RequireAtLeast(x.size(axis), begin + length, "the length of the sliced axis");
  Sizes shape = x.shape();
  shape[x.Axis(axis)] = length;
  Interval interval{axis, begin, begin + length};
  if (interval.end == x.size(axis) && !x.size(axis).known()) interval.end.reset();
  return EmitSlice(x, {interval}, std::move(shape));
}

Value Pad(Value x, const Sizes& before, const Sizes& after, const Operand& fill,
          const std::string& mode) {
  Require(before.size() == x.rank() && after.size() == x.rank(), "padding must cover all ",
          x.rank(), " axes");
  Sizes pads = before;
  pads.insert(pads.end(), after.begin(), after.end());
  if (std::ranges::count(pads, 0) == pads.size()) return x;
  Sizes shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    shape.push_back(x.size(axis) + before[axis] + after[axis]);
  }
  RequireNotNegative(shape);
  return Emit("Pad", {x, x.builder().Vector(pads), mode == "constant" ? fill.Like(x) : Value()},
              {{"mode", mode}}, shape);
}

Value Gather(Value x, Value indices, int64_t axis) {
  return Emit("Gather", {x, indices}, {{"axis", x.Axis(axis)}});
}

Value GatherElements(Value x, Value indices, int64_t axis) {
  RequireRank(indices, x.rank(), "the indices");
  return Emit("GatherElements", {x, indices}, {{"axis", x.Axis(axis)}});
}

Value GatherND(Value x, Value indices, int64_t batch_dims) {
  return Emit("GatherND", {x, indices}, {{"batch_dims", batch_dims}});
}

Value ScatterElements(Value x, Value indices, Value updates, int64_t axis,
                      const std::string& reduction) {
  return Scatter("ScatterElements", {x, indices, updates}, {{"axis", x.Axis(axis)}}, reduction);
}

Value ScatterND(Value x, Value indices, Value updates, const std::string& reduction) {
  return Scatter("ScatterND", {x, indices, updates}, {}, reduction);
}

Value NonZero(Value x) { return Emit("NonZero", {x.dtype() == kBool ? x : x != 0}); }

Value Full(Builder& builder, DType dtype, const Sizes& shape, double number) {
  RequireNotNegative(shape);
  if (AllKnown(shape) && Product(shape) == 0) {
    return builder.Constant(Tensor::Zeros(dtype, Numbers(shape)));
  }
  return Expand(builder.Scalar(dtype, number), shape);
}

Value FullLike(Value x, double number) { return Full(x.builder(), x.dtype(), x.shape(), number); }

Value Iota(Builder& builder, const Size& count) {
  RequireNotNegative({count});
  return Emit("Range", {builder.Scalar(0), builder.Scalar(count), builder.Scalar(1)}, {},
              Sizes{count});
}

}  // namespace onnxferry
