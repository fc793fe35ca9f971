#include "translators/mxnet/common/boxes.h"

#include <cmath>
#include <limits>

#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/demands.h"

namespace onnxferry::mxnet {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Value AreaOf(Value boxes, BoxFormat format) {
  const Value size = ExtentOf(boxes, format).size;
  const Value width = Column(size, 0), height = Column(size, 1);
  return Where((width < 0) | (height < 0), 0, width * height);
}

// On float32 corners, NonMaxSuppression rounds each step as MXNet does.
Value SurvivorsByOperator(Value boxes, Value valid, const Suppression& suppression) {
  Builder& builder = boxes.builder();
  const Size count = boxes.size(1);
  // The operator would turn an inverted box the right way out. In MXNet it overlaps nothing.
  const Corners corners = CornersOf(boxes);
  const Value upright = corners.low < corners.high;
  const Value solid = Column(upright, 0) & Column(upright, 1);

  Value competes = Unsqueeze(valid & solid, {1});
  if (suppression.classes.defined()) {
    const Value list = suppression.class_list.defined() ? suppression.class_list
                                                        : Emit("Unique", {suppression.classes});
    competes = competes & (Unsqueeze(suppression.classes, {1}) == Unsqueeze(list, {1}));
  }
  // Ranks stand in for the scores, since ONNX does not say which of two equal scores wins.
  const Value ranks = Cast(competes, kFloat32) * (count - IotaLike(boxes, count));
  const float threshold = suppression.at_threshold ? std::nextafter(suppression.threshold, 0.0F)
                                                   : suppression.threshold;
  const Value selected =
      Emit("NonMaxSuppression", {boxes, ranks, builder.Vector({count}),
                                 FloatsLike(boxes, {threshold}), FloatsLike(boxes, {0.5})});
  const Value image_and_box = Gather(selected, builder.Vector({0, 2}), 1);
  return ScatterND(valid & !solid, image_and_box, Full(builder, kBool, {selected.size(0)}, 1));
}

// Each step keeps the best box that is left in each image, and strikes out those that it hides.
Value SurvivorsByLoop(Value boxes, Value valid, const Suppression& suppression) {
  Builder& builder = boxes.builder();
  const Value positions = Iota(builder, boxes.size(1));
  auto keep_best = [&](Value, const Values& states) -> Step {
    const Value kept = states[0], left = states[1];
    const Value best = ArgMax(Cast(left, kInt32), 1, /*keepdims=*/true);
    const Overlap overlap = OverlapOf(GatherRows(boxes, best), boxes, suppression.format);
    const Value ratio = overlap.shared / overlap.covered;
    Value hidden =
        suppression.at_threshold ? ratio >= suppression.threshold : ratio > suppression.threshold;
    if (const Value classes = suppression.classes; classes.defined()) {
      hidden = hidden & (classes == GatherElements(classes, best, 1));
    }
    const Value is_best = positions == best;
    const Value rest = left & !(hidden | is_best);
    return {.states = {kept | (left & is_best), rest}, .go_on = ReduceAny(rest, {0, 1})};
  };
  return Loop(builder, boxes.size(1), {}, {FullLike(valid, 0), valid}, keep_best).states[0];
}

}  // namespace

void RequireWideFloat(Value x, const std::string& what) {
  RequireFloat(x, what);
  if (SizeOf(x.dtype()) >= 4) return;
  Refuse("MXNet rounds every step of this geometry to ", ToString(x.dtype()),
         ", which decides the result and which ONNX Runtime does not do; pass --dtype float32");
}

Value FloatsLike(Value like, const std::vector<float>& numbers) {
  return like.builder().Constant(Tensor::Vector(numbers).As(like.dtype()));
}

Value IotaLike(Value like, const Size& count) {
  return Cast(Iota(like.builder(), count), like.dtype());
}

Value Column(Value x, int64_t index) { return Squeeze(Narrow(x, -1, index, 1), {-1}); }

Value GatherRows(Value rows, Value positions) {
  return Emit("GatherND", {rows, Unsqueeze(positions, {2})}, {{"batch_dims", 1}},
              Sizes{rows.size(0), positions.size(1), rows.size(2)});
}

Corners CornersOf(Value boxes, BoxFormat format) {
  if (format == BoxFormat::kCenter) return CornersOf(ExtentOf(boxes, format));
  return {Narrow(boxes, -1, 0, 2), Narrow(boxes, -1, 2, 2)};
}

Corners CornersOf(const Extent& extent) {
  const Value half = extent.size * 0.5;
  return {extent.center - half, extent.center + half};
}

Extent ExtentOf(Value boxes, BoxFormat format) {
  const auto [first, second] = CornersOf(boxes);
  if (format == BoxFormat::kCenter) return {first, second};
  return {(first + second) * 0.5, second - first};
}

Overlap OverlapOf(Value a, Value b, BoxFormat format) {
  const Corners p = CornersOf(a, format), q = CornersOf(b, format);
  // Where a coordinate is NaN, MXNet takes that of `b` for corners, and that of `a` for centres.
  const auto& [one, other] = format == BoxFormat::kCorner ? std::tie(p, q) : std::tie(q, p);
  const Value span = Where(one.high < other.high, one.high, other.high) -
                     Where(one.low > other.low, one.low, other.low);
  const Value sides = Where(span > 0, span, 0);
  const Value shared = Column(sides, 0) * Column(sides, 1);
  return {shared, AreaOf(a, format) + AreaOf(b, format) - shared};
}

Shortlist BestBoxes(Value scores, Value valid, const Size& count) {
  const Ranked best = TopK(Where(valid, scores, -kInfinity), count, 1);
  return {best.indices, best.values > -kInfinity};
}

Value Survivors(Value boxes, Value valid, const Suppression& suppression) {
  const bool suits_operator = boxes.dtype() == kFloat32 &&
                              suppression.format == BoxFormat::kCorner &&
                              suppression.threshold >= 0 && suppression.threshold <= 1;
  return suits_operator ? SurvivorsByOperator(boxes, valid, suppression)
                        : SurvivorsByLoop(boxes, valid, suppression);
}

Shortlist TrueFirst(Value mask) {
  const Ranked sorted = TopK(Cast(mask, kFloat32), mask.size(1), 1);
  return {sorted.indices, sorted.values > 0};
}

Value ListedRows(Value rows, const Shortlist& list) {
  return Where(Unsqueeze(list.valid, {2}), GatherRows(rows, list.positions), -1);
}

Value PadRows(Value rows, const Size& count) {
  if (rows.size(1) == count) return rows;
  const Value pads = rows.builder().Vector({0, 0, 0, 0, count - rows.size(1), 0});
  return Emit("Pad", {rows, pads, Operand(-1).Like(rows)}, {},
              Sizes{rows.size(0), count, rows.size(2)});
}

}  // namespace onnxferry::mxnet
