// The heads of SSD and of Faster R-CNN: anchors, and the boxes that are chosen from them.

#include "frontend/mxnet/attrs/detectors.h"

#include <cmath>

#include "translators/mxnet/common/boxes.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

void RequireFloat32(const Values& inputs) {
  for (Value x : inputs) {
    Require(x.dtype() == kFloat32, "the inputs must be float32, but one is ", ToString(x.type()));
  }
}

// Every pair of an x and a y, as [ys, xs, 1, 2].
Value PointGrid(Value xs, Value ys) {
  const Sizes shape = {ys.size(0), xs.size(0), 1, 1};
  return Concat({Expand(Unsqueeze(xs, {1, 2}), shape), Expand(Unsqueeze(ys, {1, 2, 3}), shape)}, 3);
}

Value MultiBoxPrior(Value x, const MultiBoxPriorAttrs& attrs) {
  RequireFloat32({x});
  RequireRankAtLeast(x, 4, "the data");
  const Size height = x.size(2), width = x.size(3);
  RequireAtLeast(height * width, 1, "the number of cells");

  // Every size with the first ratio, then the first size with the other ratios.
  std::vector<float> sizes = attrs.sizes;
  std::vector<float> ratios(sizes.size(), attrs.ratios[0]);
  ratios.insert(ratios.end(), attrs.ratios.begin() + 1, attrs.ratios.end());
  sizes.resize(ratios.size(), attrs.sizes[0]);
  const Value size = FloatsLike(x, sizes);
  const Value root = Sqrt(FloatsLike(size, ratios));

  auto centers = [&](int axis, const Size& cells) {
    const Value cell = IotaLike(size, cells) + attrs.offsets[axis];
    const bool has_steps = attrs.steps[0] > 0 && attrs.steps[1] > 0;
    return has_steps ? cell * attrs.steps[axis] : cell * (1 / Operand(cells).Like(size));
  };
  const Extent anchors = {PointGrid(centers(1, width), centers(0, height)),
                          Stack({size * height / width * root, size / root}, 1)};
  const Value boxes = Reshape(CornersOf(anchors).Joined(), {1, height * width * sizes.size(), 4});
  return attrs.clip ? Clip(boxes, 0, 1) : boxes;
}

Value DecodeMultiBox(Value offsets, Value anchors, const MultiBoxDetectionAttrs& attrs) {
  const Extent anchor = ExtentOf(anchors, BoxFormat::kCorner);
  const auto [shift, growth] = CornersOf(offsets * FloatsLike(offsets, attrs.variances));
  const Value boxes =
      CornersOf({shift * anchor.size + anchor.center, Exp(growth) * anchor.size}).Joined();
  // A NaN is clipped to 1.
  return attrs.clip ? Maximum(Where(boxes < 1, boxes, 1), 0) : boxes;
}

// Rows are (class, score, box). A suppressed one keeps its place, with a class of -1.
Value MultiBoxDetection(Value probabilities, Value offsets, Value anchors,
                        const MultiBoxDetectionAttrs& attrs) {
  RequireFloat32({probabilities, offsets, anchors});
  RequireRank(probabilities, 3, "the probabilities");
  Builder& builder = anchors.builder();
  const Size batch = probabilities.size(0), count = probabilities.size(2);
  const Size classes = probabilities.size(1) - 1;
  RequireShape(offsets, {batch, count * 4}, "the offsets");
  RequireShape(anchors, {1, count, 4}, "the anchors");
  if (classes == 0) return Full(builder, anchors.dtype(), {batch, count, 6}, -1);

  const Value foreground = Narrow(probabilities, 1, 1, classes);
  const Ranked likeliest = TopK(Where(foreground > -1, foreground, -1), 1, 1);
  const Value scores = Squeeze(likeliest.values, {1});
  const Value ids = Cast(Squeeze(likeliest.indices, {1}), scores.dtype());
  const Value valid = attrs.threshold > -1 ? scores >= attrs.threshold : scores > -1;
  const Value boxes = DecodeMultiBox(Reshape(offsets, {batch, count, 4}), anchors, attrs);
  const Value rows = Concat({Unsqueeze(ids, {2}), Unsqueeze(scores, {2}), boxes}, 2);
  const Value unsorted = ListedRows(rows, TrueFirst(valid));
  if (attrs.nms_threshold <= 0 || attrs.nms_threshold > 1) return unsorted;

  const Size length = attrs.nms_topk > 0 ? Min(count, attrs.nms_topk) : count;
  const Shortlist best = BestBoxes(scores, valid, length);
  const Value sorted = ListedRows(rows, best);
  Suppression suppression{.threshold = attrs.nms_threshold, .at_threshold = true};
  if (!attrs.force_suppress) {
    suppression.classes = Cast(Column(sorted, 0), kInt64);
    suppression.class_list = Iota(builder, classes);
  }
  const Value kept = Survivors(Narrow(sorted, 2, 2, 4), best.valid, suppression);
  const Value is_class = Iota(builder, 6) == 0;
  const Value marked = Where(is_class & !Unsqueeze(kept, {2}), -1, sorted);
  if (length == count) return marked;
  // Past nms_topk, MXNet leaves the rows as they were before sorting, but for their class.
  const Value listed = Unsqueeze(Iota(builder, count) < length, {1});
  return Where(listed, PadRows(marked, count), Where(is_class, -1, unsorted));
}

// The width and height of each anchor of a cell, as [anchors, 2].
Value ProposalAnchorSizes(Builder& builder, const ProposalAttrs& attrs) {
  const auto stride = static_cast<float>(attrs.feature_stride);
  const Value ratios = Unsqueeze(builder.Constant(Tensor::Vector(attrs.ratios)), {1});
  const Value scales = FloatsLike(ratios, attrs.scales);
  const Value widths = Floor(Sqrt(Floor(stride * stride / ratios)) + 0.5) * scales;
  const Value heights = Floor(widths / scales * ratios + 0.5) * scales;
  return Reshape(Stack({widths, heights}, 2), {-1, 2});
}

// Corners name the first and the last pixel of a box, so its size is one more than their distance.
Corners MoveAnchors(const Extent& anchors, Value deltas, bool by_corners) {
  const auto [first, second] = CornersOf(deltas);
  if (!by_corners) {
    return CornersOf({first * anchors.size + anchors.center, Exp(second) * anchors.size - 1});
  }
  const Corners corners = CornersOf({anchors.center, anchors.size - 1});
  return {corners.low + first, corners.high + second};
}

// A row of (box, score) for each anchor. One that is too small, or lies in the padding of its
// image, scores -1.
Value ScoredProposals(Value probabilities, Value deltas, Value images, const ProposalAttrs& attrs) {
  const Size batch = deltas.size(0), height = deltas.size(2), width = deltas.size(3);
  const Value sizes = ProposalAnchorSizes(deltas.builder(), attrs);
  const Size per_cell = sizes.size(0);
  RequireEqual(probabilities.shape(), {batch, per_cell * 2, height, width}, "the scores' shape");
  RequireEqual(deltas.size(1), per_cell * 4, "the deltas' channels");
  RequireShape(images, {batch, 3}, "im_info");

  const auto stride = static_cast<double>(attrs.feature_stride);
  const Value cells = PointGrid(IotaLike(deltas, width), IotaLike(deltas, height));
  const Extent anchors = {cells * stride + (stride - 1) / 2, sizes};
  const Value moves = Reshape(MoveAxis(deltas, 1, 3), {batch, height, width, per_cell, 4});
  const Corners moved = MoveAnchors(anchors, moves, attrs.iou_loss);

  const Value image = Unsqueeze(images, {1, 2, 3});
  const Value image_size = Gather(image, image.builder().Vector({1, 0}), 4);
  auto clipped = [&](Value point) { return Maximum(Minimum(point, image_size - 1), 0); };
  const Value low = clipped(moved.low), high = clipped(moved.high);
  auto either = [](Value pair) { return Narrow(pair, 4, 0, 1) | Narrow(pair, 4, 1, 1); };
  const Value least = Narrow(image, 4, 2, 1) * attrs.rpn_min_size;
  const Value small = either(high - low + 1 < least);
  const Value outside = either(cells >= Floor(image_size / stride));

  const Value margin = Where(small, least * 0.5, 0);
  const Value scores = Unsqueeze(MoveAxis(Narrow(probabilities, 1, per_cell, per_cell), 1, 3), {4});
  return Reshape(Concat({low - margin, high + margin, Where(small | outside, -1, scores)}, 4),
                 {batch, height * width * per_cell, 5});
}

// Gives rows of (image, box), and their scores. Too few survivors are repeated.
Values MultiProposal(Value probabilities, Value deltas, Value images, const ProposalAttrs& attrs) {
  RequireFloat32({probabilities, deltas, images});
  RequireRank(probabilities, 4, "the scores");
  RequireRank(deltas, 4, "the deltas");
  Builder& builder = deltas.builder();
  const Value rows = ScoredProposals(probabilities, deltas, images, attrs);
  const Size batch = rows.size(0), wanted = attrs.rpn_post_nms_top_n;
  const Size length =
      attrs.rpn_pre_nms_top_n > 0 ? Min(rows.size(1), attrs.rpn_pre_nms_top_n) : rows.size(1);
  const Value sorted = GatherRows(rows, TopK(Column(rows, 4), length, 1).indices);

  const Value pixel_edges = Narrow(sorted, 2, 0, 4) + FloatsLike(rows, {0, 0, 1, 1});
  const Value kept = Survivors(pixel_edges, Full(builder, kBool, {batch, length}, 1),
                               {.threshold = attrs.threshold});
  const Value turns = Mod(Iota(builder, wanted), ReduceSum(Cast(kept, kInt64), {1}, true));
  const Value chosen = GatherRows(sorted, GatherElements(TrueFirst(kept).positions, turns, 1));

  const Value image = Expand(Unsqueeze(IotaLike(rows, batch), {1, 2}), {batch, wanted, 1});
  return {Reshape(Concat({image, Narrow(chosen, 2, 0, 4)}, 2), {batch * wanted, 5}),
          Reshape(Narrow(chosen, 2, 4, 1), {batch * wanted, 1})};
}

Values Proposal(Value probabilities, Value deltas, Value images, const ProposalAttrs& attrs) {
  RequireRank(probabilities, 4, "the scores");
  RequireEqual(probabilities.size(0), 1, "the batch size of Proposal");
  return MultiProposal(probabilities, deltas, images, attrs);
}

constexpr Translator kDetectors[] = {
    {"_contrib_MultiBoxDetection", Bind<MultiBoxDetection>},
    {"_contrib_MultiBoxPrior", Bind<MultiBoxPrior>},
    {"_contrib_MultiProposal", Bind<MultiProposal>},
    {"_contrib_Proposal", Bind<Proposal>},
};

}  // namespace

std::span<const Translator> DetectorsTranslators() { return kDetectors; }

}  // namespace onnxferry::mxnet
