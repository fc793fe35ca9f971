#include "translators/mxnet/common/boxes.h"

#include <limits>

#include "onnx_emit/layers.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Merges the axes before the last two into one.
Value AsBatchOfMatrices(Value x) {
  RequireRankAtLeast(x, 2, "the data");
  return Reshape(x, {Product(x.sizes(0, -2)), x.size(-2), x.size(-1)});
}

// How many boxes of an image may take part. With no `topk`, the scores decide it at run time, so
// that the work depends on the valid boxes alone.
Size ShortlistLength(Value valid, int64_t topk) {
  if (topk > 0) return Min(valid.size(1), topk);
  return SizeFrom(Maximum(ReduceMax(ReduceSum(Cast(valid, kInt32), {1}), {0}), 1));
}

// MXNet takes a row whose first coordinate is negative for padding, and leaves it as it is.
Value InOutputFormat(Value rows, const BoxNmsAttrs& attrs) {
  if (attrs.in_format == attrs.out_format) return rows;
  const Value boxes = Narrow(rows, 2, attrs.coord_start, 4);
  const Extent extent = ExtentOf(boxes, attrs.in_format);
  const Value converted = attrs.out_format == BoxFormat::kCorner
                              ? CornersOf(extent).Joined()
                              : Concat({extent.center, extent.size}, 2);
  Values columns = {Where(Narrow(boxes, 2, 0, 1) < 0, boxes, converted)};
  const int64_t end = attrs.coord_start + 4;
  if (attrs.coord_start > 0) columns.insert(columns.begin(), Narrow(rows, 2, 0, attrs.coord_start));
  if (rows.size(2) != end) columns.push_back(Narrow(rows, 2, end, rows.size(2) - end));
  return Concat(columns, 2);
}

Value BoxNms(Value x, const BoxNmsAttrs& attrs) {
  RequireWideFloat(x, "the data");
  const Value rows = AsBatchOfMatrices(x);
  const int64_t last_column = std::max({attrs.coord_start + 3, attrs.score_index, attrs.id_index});
  RequireAtLeast(rows.size(2), last_column + 1, "the length of a box's row");
  if (attrs.topk == 0 || x.count() == 0) return x;

  const bool has_ids = attrs.id_index >= 0;
  const Value scores = Column(rows, attrs.score_index);
  Value valid = scores > attrs.valid_thresh;
  if (has_ids) valid = valid & (Column(rows, attrs.id_index) != attrs.background_id);
  const Shortlist best = BestBoxes(scores, valid, ShortlistLength(valid, attrs.topk));
  const Value sorted = GatherRows(rows, best.positions);

  Suppression suppression{.threshold = attrs.overlap_thresh, .format = attrs.in_format};
  if (has_ids && !attrs.force_suppress) {
    suppression.classes = Cast(Column(sorted, attrs.id_index), kInt64);
  }
  const Value kept = Survivors(Narrow(sorted, 2, attrs.coord_start, 4), best.valid, suppression);
  const Value survivors = InOutputFormat(ListedRows(sorted, TrueFirst(kept)), attrs);
  return Reshape(PadRows(survivors, rows.size(1)), x.shape());
}

Value BoxIou(Value a, Value b, const BoxIouAttrs& attrs) {
  for (Value boxes : {a, b}) {
    RequireWideFloat(boxes, "the boxes");
    RequireRankAtLeast(boxes, 2, "the boxes");
    RequireEqual(boxes.size(-1), 4, "the number of a box's coordinates");
  }
  const Value spread = Unsqueeze(a, AxisRange(a.rank() - 1, a.rank() + b.rank() - 2));
  const Overlap overlap = OverlapOf(spread, b, attrs.format);
  return Where(overlap.shared <= 0, 0, overlap.shared / overlap.covered);
}

Value BoxDecode(Value x, Value anchors, const BoxDecodeAttrs& attrs) {
  RequireFloat(x, "the data");
  RequireSameDType(x, anchors);
  RequireRank(x, 3, "the data");
  RequireEqual(x.size(2), 4, "the number of a box's offsets");
  RequireRankAtLeast(anchors, 3, "the anchors");
  RequireEqual(anchors.size(-1), 4, "the number of an anchor's coordinates");
  const Extent anchor = ExtentOf(WidenHalf(Reshape(anchors, {1, x.size(1), 4})), attrs.format);
  auto [shift, growth] = CornersOf(WidenHalf(x) * FloatsLike(anchor.size, attrs.stds));
  if (attrs.clip > 0) growth = Where(growth < attrs.clip, growth, attrs.clip);
  const Extent box = {shift * anchor.size + anchor.center, Exp(growth) * anchor.size};
  return Cast(CornersOf(box).Joined(), x.dtype());
}

// A match that names no box is undefined in MXNet. Here it takes the nearest.
Values BoxEncode(Value samples, Value matches, Value anchors, Value boxes, Value means,
                 Value stds) {
  RequireFloat(anchors, "the anchors");
  for (Value other : {samples, matches, boxes, means, stds}) RequireSameDType(anchors, other);
  RequireRank(samples, 2, "the samples");
  RequireRank(boxes, 3, "the boxes");
  RequireShape(matches, samples.shape(), "the matches");
  RequireShape(anchors, {samples.size(0), samples.size(1), 4}, "the anchors");
  RequireShape(boxes, {samples.size(0), boxes.size(1), 4}, "the boxes");
  RequireShape(means, {4}, "the means");
  RequireShape(stds, {4}, "the deviations");

  const Value matched = GatherRows(boxes, Clip(Cast(matches, kInt64), 0, boxes.size(1) - 1));
  // The centres round as MXNet's do, since a thin anchor magnifies their last digit.
  const auto extent_of = [](Value corners) -> Extent {
    const auto [low, high] = CornersOf(WidenHalf(corners), BoxFormat::kCorner);
    return {low + (high - low) * 0.5, high - low};
  };
  const Extent box = extent_of(matched), anchor = extent_of(anchors);
  const Value offsets =
      Concat({(box.center - anchor.center) / anchor.size, Log(box.size / anchor.size)}, 2);
  const Value targets = (offsets - WidenHalf(means)) / WidenHalf(stds);
  const Value positive = Unsqueeze(samples > 0.5, {2});
  return {Cast(Where(positive, targets, 0), anchors.dtype()),
          Expand(Cast(positive, anchors.dtype()), anchors.shape())};
}

// Each step pairs the best row and column that are still free.
Values BipartiteMatching(Value x, const BipartiteMatchingAttrs& attrs) {
  constexpr double kTaken = -std::numeric_limits<double>::infinity();
  RequireFloat(x, "the scores");
  Builder& builder = x.builder();
  const Value scores = WidenHalf(AsBatchOfMatrices(x));
  const Size batch = scores.size(0), rows = scores.size(1), columns = scores.size(2);
  const Value merits = attrs.is_ascend ? Where(scores < attrs.threshold, -scores, kTaken)
                                       : Where(scores > attrs.threshold, scores, kTaken);
  auto pair_best = [&](Value, const Values& partners) -> Step {
    const Value free = Unsqueeze(partners[0] < 0, {2}) & Unsqueeze(partners[1] < 0, {1});
    const Ranked best = TopK(Reshape(Where(free, merits, kTaken), {batch, rows * columns}), 1, 1);
    const Value found = best.values > kTaken;
    const Value row = best.indices / columns, column = Mod(best.indices, columns);
    return {.states = {Where(found & (Iota(builder, rows) == row), column, partners[0]),
                       Where(found & (Iota(builder, columns) == column), row, partners[1])},
            .go_on = ReduceAny(found, {0, 1})};
  };
  Size pairs = Min(rows, columns);
  if (attrs.topk > 0) pairs = Min(pairs - 1, attrs.topk) + 1;
  const Values unpaired = {Full(builder, kInt64, {batch, rows}, -1),
                           Full(builder, kInt64, {batch, columns}, -1)};
  Values partners = Loop(builder, pairs, {}, unpaired, pair_best).states;
  for (Value& partner : partners) {
    Sizes shape = x.sizes(0, -2);
    shape.push_back(partner.size(1));
    partner = Reshape(Cast(partner, x.dtype()), shape);
  }
  return partners;
}

constexpr Translator kBoxes[] = {
    {"_contrib_bipartite_matching", Bind<BipartiteMatching>},
    {"_contrib_box_decode", Bind<BoxDecode>},
    {"_contrib_box_encode", Bind<BoxEncode>},
    {"_contrib_box_iou", Bind<BoxIou>},
    {"_contrib_box_nms", Bind<BoxNms>},
};

}  // namespace

std::span<const Translator> BoxesTranslators() { return kBoxes; }

}  // namespace onnxferry::mxnet
