// NumPy's operators that rearrange, join, split and repeat elements.

#include "frontend/mxnet/attrs/numpy_movement.h"

#include <algorithm>

#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/creation.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/joining.h"
#include "translators/mxnet/common/slicing.h"

namespace onnxferry::mxnet {
namespace {

using Inputs = std::span<const Value>;

Value MoveAxes(Value x, const MoveAxisAttrs& attrs) {
  constexpr int64_t kVacant = -1;
  Ints order(x.rank(), kVacant);
  Ints others = AxisRange(0, x.rank());
  for (size_t i = 0; i < attrs.source.size(); ++i) {
    int64_t& place = order[x.Axis(attrs.destination[i])];
    const int64_t moved = x.Axis(attrs.source[i]);
    Require(place == kVacant && std::erase(others, moved) == 1, "an axis is named twice");
    place = moved;
  }
  for (int64_t axis : others) *std::ranges::find(order, kVacant) = axis;
  return Transpose(x, order);
}

// The axis ends up before the one that was at `start`.
Value RollAxis(Value x, const RollAxisAttrs& attrs) {
  const int64_t start = attrs.start == x.rank() ? x.rank() : x.Axis(attrs.start);
  return MoveAxis(x, attrs.axis, x.Axis(attrs.axis) < start ? start - 1 : start);
}

// A vector becomes a row, and a matrix gains a last axis.
template <int Rank>
Values AtLeast(Inputs inputs, const InputListAttrs& /*attrs*/) {
  Values results;
  for (Value x : inputs) {
    Ints added = AxisRange(0, std::min(Rank, 2) - x.rank());
    if (Rank == 3 && x.rank() < 3) added.push_back(2);
    results.push_back(Unsqueeze(x, added));
  }
  return results;
}

Value BroadcastTo(Value x, const NumpyBroadcastAttrs& attrs) {
  Sizes shape = ToSizes(attrs.shape);
  Require(x.rank() <= std::ssize(shape), "cannot broadcast ", ToString(x.shape()), " to ",
          ToString(shape));
  for (int64_t axis = -x.rank(); axis < 0; ++axis) {
    Size& size = shape.end()[axis];
    if (size == NumpyBroadcastAttrs::kKeep) size = x.size(axis);
    if (x.size(axis) != 1) RequireEqual(x.size(axis), size, "the size of an axis, if not 1");
  }
  return Expand(x, shape);
}

Value Concatenate(Inputs inputs, const NumpyConcatAttrs& attrs) {
  return Join(inputs, attrs.concat);
}

Value StackSideways(Inputs inputs, const InputListAttrs& attrs) {
  const Values parts = AtLeast<1>(inputs, attrs);
  return Concat(parts, !parts.empty() && parts[0].rank() > 1 ? 1 : 0);
}

Value StackRows(Inputs inputs, const InputListAttrs& attrs) {
  return Concat(AtLeast<2>(inputs, attrs), 0);
}

Value StackInDepth(Inputs inputs, const InputListAttrs& attrs) {
  return Concat(AtLeast<3>(inputs, attrs), 2);
}

Value StackColumns(Inputs inputs, const InputListAttrs& /*attrs*/) {
  Values columns;
  for (Value x : inputs) columns.push_back(Unsqueeze(x, AxisRange(x.rank(), 2)));
  return Concat(columns, 1);
}

Values SplitSideways(Value x, SplitAttrs attrs) {
  attrs.axis = x.rank() > 1 ? 1 : 0;
  return SplitAt(x, attrs);
}

Values SplitInDepth(Value x, const SplitAttrs& attrs) {
  Require(x.Axis(attrs.axis) == 2, "axis must be 2");
  return SplitAt(x, attrs);
}

Value Flip(Value x, const FlipAttrs& attrs) {
  std::vector<Interval> backward;
  for (int64_t listed : attrs.axis.value_or(AxisRange(0, x.rank()))) {
    const int64_t axis = x.Axis(listed);
    // An axis that is named twice is flipped back.
    if (std::erase_if(backward, [&](const Interval& i) { return i.axis == axis; }) == 0) {
      backward.push_back({.axis = axis, .step = -1});
    }
  }
  return x.count() == 0 ? x : Slice(x, backward);
}

Value RollAlong(Value x, int64_t axis, int64_t shift) {
  const Size& size = x.size(axis);
  if (shift == 0 || size == 0) return x;
  if (!size.known()) return Gather(x, Mod(Iota(x.builder(), size) - shift, size), axis);
  const Size tail = (shift % size + size) % size;
  if (tail == 0) return x;
  const Values parts = Split(x, axis, {size - tail, tail});
  return Concat({parts[1], parts[0]}, axis);
}

Value Roll(Value x, const RollAttrs& attrs) {
  if (!attrs.axis) return Reshape(RollAlong(Reshape(x, {x.count()}), 0, attrs.shift[0]), x.shape());
  for (size_t i = 0; i < attrs.axis->size(); ++i) {
    x = RollAlong(x, (*attrs.axis)[i], attrs.shift[i % attrs.shift.size()]);
  }
  return x;
}

Value TurnByQuarters(Value x, const QuarterTurnAttrs& attrs) {
  const int64_t from = x.Axis(attrs.axes[0]);
  const int64_t to = x.Axis(attrs.axes[1]);
  Require(from != to, "the two axes must differ");
  const int64_t turns = (attrs.k % 4 + 4) % 4;
  if (turns == 0) return x;
  if (turns == 2) return Flip(x, {attrs.axes});
  Ints order = AxisRange(0, x.rank());
  std::swap(order[from], order[to]);
  return Transpose(Flip(x, {Ints{turns == 1 ? to : from}}), order);
}

// Mirrors as often as the widths need, which ONNX's Pad does not.
Value PadByMirror(Value x, int64_t axis, int64_t before, int64_t after, bool repeats_edge) {
  const Size& size = x.size(axis);
  const Size period = repeats_edge ? size * 2 : Max(size * 2 - 2, 1);
  const Value phase = Mod(Iota(x.builder(), size + before + after) - before, period);
  return Gather(x, Minimum(phase, (repeats_edge ? period - 1 : period) - phase), axis);
}

Value PadByExtreme(Value x, int64_t axis, int64_t before, int64_t after, bool largest) {
  // Only a NaN in the first place wins.
  const Value rivals = IsFloat(x.dtype()) ? Where(IsNaN(x), Narrow(x, axis, 0, 1), x) : x;
  const Value extreme = (largest ? ReduceMaxOrNaN : ReduceMinOrNaN)(rivals, {axis}, true);
  auto margin = [&](int64_t width) {
    Sizes shape = x.shape();
    shape[axis] = width;
    return Expand(extreme, shape);
  };
  Values parts = {x};
  if (before > 0) parts.insert(parts.begin(), margin(before));
  if (after > 0) parts.push_back(margin(after));
  return Concat(parts, axis);
}

Value PadAnyAxes(Value x, const NumpyPadAttrs& attrs) {
  using enum NumpyPadAttrs::Mode;
  Require(std::ssize(attrs.before) == x.rank() && std::ssize(attrs.after) == x.rank(),
          "pad_width must have two entries for each axis");
  const Sizes before = ToSizes(attrs.before);
  const Sizes after = ToSizes(attrs.after);
  if (attrs.mode == kConstant) {
    return Pad(x, before, after, x.builder().Scalar(x.dtype(), attrs.constant_value));
  }
  Ints padded;
  bool mirrors_once = true;
  for (int64_t axis = x.rank() - 1; axis >= 0; --axis) {
    const int64_t widest = std::max(attrs.before[axis], attrs.after[axis]);
    if (widest == 0) continue;
    RequireAtLeast(x.size(axis), 1, "the length of a padded axis");
    padded.push_back(axis);
    mirrors_once &= x.size(axis).known() && x.size(axis).number() > widest;
  }
  if (attrs.mode == kEdge) return Pad(x, before, after, 0, "edge");
  if (attrs.mode == kReflect && mirrors_once) return Pad(x, before, after, 0, "reflect");
  for (int64_t axis : padded) {
    x = attrs.mode == kReflect || attrs.mode == kSymmetric
            ? PadByMirror(x, axis, attrs.before[axis], attrs.after[axis], attrs.mode == kSymmetric)
            : PadByExtreme(x, axis, attrs.before[axis], attrs.after[axis], attrs.mode == kMaximum);
  }
  return x;
}

Value RepeatEach(Value x, const RepeatsAttrs& attrs) {
  x = FlatWithoutAxis(x, attrs.axis);
  if (x.Axis(attrs.axis.value_or(0)) != 0) {
    Refuse("MXNet repeats only along axis 0 correctly; swap that axis to the front first");
  }
  if (std::ranges::count(attrs.repeats, 0) == std::ssize(attrs.repeats)) {
    return Full(x.builder(), x.dtype(), {0}, 0);
  }
  if (attrs.repeats.size() == 1) return Repeat(x, {attrs.repeats[0], 0});
  RequireEqual(x.size(0), attrs.repeats.size(), "the length of the repeated axis");
  Values sources;
  for (int64_t count : attrs.repeats) {
    sources.push_back(Full(x.builder(), kInt64, {count}, std::ssize(sources)));
  }
  return Gather(x, Concat(sources, 0));
}

Value TakeDiagonal(Value x, const DiagonalAttrs& attrs) { return Diagonal(x, attrs); }

Value FlatOnDiagonal(Value x, const WhichDiagonalAttrs& attrs) {
  return DiagonalMatrix(Reshape(x, {x.count()}), attrs.k);
}

// A vector stands for a square matrix with it in every row.
template <bool Upper>
Value KeepTriangle(Value x, const WhichDiagonalAttrs& attrs) {
  RequireRankAtLeast(x, 1, "the input");
  if (x.rank() == 1) x = Expand(x, {x.size(0), x.size(0)});
  if (x.count() == 0) return x;
  Builder& builder = x.builder();
  if (builder.opset() >= 14 && Runs(builder, "Trilu", x.dtype())) {
    return Emit("Trilu", {x, builder.Scalar(attrs.k)}, {{"upper", int64_t{Upper}}}, x.shape());
  }
  const Value below = LowerTriangle(builder, x.size(-2), x.size(-1), attrs.k - Upper);
  return Upper ? Where(below, 0, x) : Where(below, x, 0);
}

constexpr Translator kNumpyMovement[] = {
    {"_np_moveaxis", Bind<MoveAxes>},
    {"_npi_moveaxis", Bind<MoveAxes>},
    {"_npi_rollaxis", Bind<RollAxis>},
    {"_np_atleast_1d", Bind<AtLeast<1>>},
    {"_npi_atleast_1d", Bind<AtLeast<1>>},
    {"_np_atleast_2d", Bind<AtLeast<2>>},
    {"_npi_atleast_2d", Bind<AtLeast<2>>},
    {"_np_atleast_3d", Bind<AtLeast<3>>},
    {"_npi_atleast_3d", Bind<AtLeast<3>>},
    {"_npi_broadcast_to", Bind<BroadcastTo>},
    {"_npi_concatenate", Bind<Concatenate>},
    {"_npi_hstack", Bind<StackSideways>},
    {"_npi_vstack", Bind<StackRows>},
    {"_npi_dstack", Bind<StackInDepth>},
    {"_npi_column_stack", Bind<StackColumns>},
    {"_npi_hsplit", Bind<SplitSideways>},
    {"_npi_dsplit", Bind<SplitInDepth>},
    {"_npi_flip", Bind<Flip>},
    {"_np_roll", Bind<Roll>},
    {"_npi_roll", Bind<Roll>},
    {"_npi_rot90", Bind<TurnByQuarters>},
    {"_npi_pad", Bind<PadAnyAxes>},
    {"_npi_repeats", Bind<RepeatEach>},
    {"_np_diagonal", Bind<TakeDiagonal>},
    {"_npi_diagonal", Bind<TakeDiagonal>},
    {"_np_diagflat", Bind<FlatOnDiagonal>},
    {"_npi_diagflat", Bind<FlatOnDiagonal>},
    {"_npi_tril", Bind<KeepTriangle<false>>},
    {"_npi_triu", Bind<KeepTriangle<true>>},
};

}  // namespace

std::span<const Translator> NumpyMovementTranslators() { return kNumpyMovement; }

}  // namespace onnxferry::mxnet
