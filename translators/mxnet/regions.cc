// Pooling over regions of interest. Where ONNX has no operator, a Scan takes one region at a time
// and reads only the pixels under it. A region that names no image of the batch gives zeros.

#include "frontend/mxnet/attrs/regions.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "onnx_emit/functions.h"
#include "onnx_emit/layers/regions.h"
#include "onnx_emit/layers/sampling.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/boxes.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// The axes of an image, as they index `pooled_size`.
constexpr int kDown = 0;
constexpr int kAcross = 1;

struct Regions {
  Value images;  // int64, and 0 where not `valid`.
  Value valid;
  Value boxes;

  // Moves the boxes that are not valid off the image, where they pool to zero.
  Value ScaledBoxes(float scale) const { return Where(Unsqueeze(valid, {1}), boxes * scale, -8); }
};

Regions SplitRegions(Value x, Value rois, int64_t box_length = 4) {
  RequireWideFloat(x, "the data");
  RequireSameDType(x, rois);
  RequireRank(x, 4, "the data");
  RequireRank(rois, 2, "the regions");
  RequireEqual(rois.size(1), box_length + 1, "the length of a region's row");
  const Value image = Column(rois, 0);
  const Value valid = (image > -1) & (image < x.size(0));
  return {Cast(Where(valid, image, 0), kInt64), valid, Narrow(rois, 1, 1, box_length)};
}

// Stacks what `pool` makes of each region's image index and its rows of `sequences`.
Value PoolEach(const Regions& regions, Values sequences,
               const std::function<Value(Value image, const Values& rows)>& pool) {
  sequences.push_back(regions.images);
  auto step = [&](const Values& rows, const Values&) -> Step {
    return {.rows = {pool(rows.back(), rows)}};
  };
  return Where(Unsqueeze(regions.valid, {1, 2, 3}), Scan(sequences, {}, step).stacked[0], 0);
}

// Where a box of (left, top, right, bottom) starts and ends along an axis.
Value StartOf(Value box, int axis) { return Column(box, 1 - axis); }
Value EndOf(Value box, int axis) { return Column(box, 3 - axis); }

// One image, and its pixels' weights in each bin, cut down to the pixels that have any.
struct Patch {
  Value pixels;   // [..., height, width]
  Value rows;     // [..., bins, height]
  Value columns;  // [..., bins, width]
};

Patch PatchUnder(Value x, Value image, Value rows, Value columns) {
  auto used = [](Value weights) -> Interval {
    const Value any = Cast(ReduceAny(weights, AxisRange(0, weights.rank() - 1)), kInt32);
    const Value last = ArgMax(CumSum(any, 0), 0);
    return {-1, SizeFrom(ArgMax(any, 0)), SizeFrom(last) + 1};
  };
  const Interval down = used(rows), across = used(columns);
  const Size index = SizeFrom(image);
  const Value pixels = Slice(x, {{0, index, index + 1}, {-2, down.begin, down.end}, across});
  return {Squeeze(pixels, {0}), Slice(rows, {down}), Slice(columns, {across})};
}

Value WeightedSums(const Patch& patch) {
  auto sums_of = [&](Value pixels) {
    return MatMul(MatMul(patch.rows, pixels), MoveAxis(patch.columns, -1, -2));
  };
  const Value x = patch.pixels, sums = sums_of(x);
  // The zero weights of other bins would make NaN of a pixel that is not finite, so such pixels are
  // counted apart. A NaN counts as both infinities.
  auto with_infinities_apart = [&]() -> Values {
    const Value rises = !(x < HUGE_VAL), falls = !(x > -HUGE_VAL);
    Value y = sums_of(Where(rises | falls, 0, x));
    y = Where(sums_of(Cast(rises, x.dtype())) > 0, y + HUGE_VAL, y);
    return {Where(sums_of(Cast(falls, x.dtype())) > 0, y - HUGE_VAL, y)};
  };
  return If(ReduceAny(IsNaN(sums), AxisRange(0, sums.rank())), with_infinities_apart,
            [&]() -> Values { return {sums}; })[0];
}

// For pixels [..., rows of bins, columns of bins, height, width], where each bin has a plane of its
// own, and weights that broadcast to [..., rows of bins, columns of bins, height or width].
Value SumsOfOwnPlanes(Value x, Value image, Value rows, Value columns) {
  const Patch patch = PatchUnder(x, image, Unsqueeze(rows, {-2}), Unsqueeze(columns, {-2}));
  return Squeeze(WeightedSums(patch), {-2, -1});
}

// The weight of each of `size` pixels in the sum of the bilinear samples along the last axis of
// `at`. Those that are not `inside` add nothing, and the others are moved onto the image.
Value BilinearWeights(Value at, Value inside, const Size& size) {
  const Value clamped = Where(inside, Clip(at, 0, size - 1), -1);
  return ReduceSum(Relu(1 - Abs(Unsqueeze(clamped, {-1}) - IotaLike(at, size))), {at.rank() - 1});
}

// Evenly spread points in each of the bins that divide a length, as [bins, samples].
Value SamplePoints(Value start, Value length, int64_t bins, int64_t sampling_ratio) {
  const Value bin = length / bins;
  const Size samples = sampling_ratio > 0 ? sampling_ratio : SizeFrom(Maximum(Ceil(bin), 1));
  return Unsqueeze(start + IotaLike(bin, bins) * bin, {1}) +
         (IotaLike(bin, samples) + 0.5) * bin / samples;
}

// A sample more than a pixel away from the image counts as zero.
Value IsNearImage(Value at, const Size& size) { return (at >= -1) & (at <= size); }

// Gives each bin its plane: [batch, channels, rows of bins, columns of bins, height, width].
Value PlanesOfBins(Value x, const Ints& groups, const Ints& bins) {
  const Size channels = x.size(1) / (groups[kDown] * groups[kAcross]);
  x = Reshape(x, {x.size(0), channels, groups[kDown], groups[kAcross], x.size(2), x.size(3)});
  for (int axis : {kDown, kAcross}) {
    if (groups[axis] == bins[axis]) continue;
    x = Gather(x, Iota(x.builder(), bins[axis]) * groups[axis] / bins[axis], axis + 2);
  }
  return x;
}

Value RoiAlign(Value x, Value rois, const RoiAlignAttrs& attrs) {
  const Regions regions = SplitRegions(x, rois);
  const Value boxes = regions.ScaledBoxes(attrs.spatial_scale);
  const Ints& bins = attrs.pooled_size;
  const int64_t samples = std::max<int64_t>(attrs.sample_ratio, 0);
  if (!attrs.position_sensitive) {
    if (auto y = TryRoiAlign(x, regions.images, boxes, bins, samples, attrs.aligned)) return *y;
  }
  auto weights = [&](Value box, int axis) {
    const Value start = StartOf(box, axis), length = EndOf(box, axis) - start;
    const Value at =
        SamplePoints(start, attrs.aligned ? length : Maximum(length, 1), bins[axis], samples);
    const Size size = x.size(axis + 2);
    Value inside = IsNearImage(at, size);
    if (attrs.aligned && samples == 0) inside = inside & (length > 0);
    return BilinearWeights(at, inside, size) / at.size(1);
  };
  const Value planes = attrs.position_sensitive ? PlanesOfBins(x, bins, bins) : x;
  return PoolEach(regions, {attrs.aligned ? boxes - 0.5 : boxes},
                  [&](Value image, const Values& box) {
                    const Value rows = weights(box[0], kDown), columns = weights(box[0], kAcross);
                    return attrs.position_sensitive
                               ? SumsOfOwnPlanes(planes, image, Unsqueeze(rows, {1}), columns)
                               : WeightedSums(PatchUnder(planes, image, rows, columns));
                  });
}

// Which of `size` pixels each bin touches, given the bins' edges.
Value PixelsBetween(Value edges, Value origin, const Size& size) {
  const Value column = Unsqueeze(edges, {1}), pixels = IotaLike(edges, size) - origin;
  const Size bins = edges.size(0) - 1;
  return (pixels >= Floor(Narrow(column, 0, 0, bins))) &
         (pixels < Ceil(Narrow(column, 0, 1, bins)));
}

Value RoiPooling(Value x, Value rois, const RegionAttrs& attrs) {
  constexpr double kLowest = std::numeric_limits<float>::lowest();
  const Regions regions = SplitRegions(x, rois);
  const Value boxes = regions.ScaledBoxes(attrs.spatial_scale);
  // MXNet starts from this number, and so passes over a NaN.
  const Value numbers = Where(x > kLowest, x, kLowest);
  if (auto y = TryMaxRoiPool(numbers, regions.images, boxes, attrs.pooled_size)) return *y;

  auto members = [&](Value box, int axis) {
    const int64_t bins = attrs.pooled_size[axis];
    const Value start = StartOf(box, axis), bin = Maximum(EndOf(box, axis) - start + 1, 1) / bins;
    return PixelsBetween(IotaLike(box, bins + 1) * bin, start, x.size(axis + 2));
  };
  // From [channels, a, b] to [channels, bins along b, a].
  auto pool_last_axis = [&](Value pixels, Value in_bin) {
    return ReduceMax(Where(Unsqueeze(in_bin, {1}), Unsqueeze(pixels, {1}), kLowest), {3});
  };
  return PoolEach(regions, {RoundHalfAway(boxes)}, [&](Value image, const Values& box) {
    const Patch patch =
        PatchUnder(numbers, image, members(box[0], kDown), members(box[0], kAcross));
    const Value filled = ReduceAny(patch.rows, {1}, true) & ReduceAny(patch.columns, {1});
    return Where(filled, pool_last_axis(pool_last_axis(patch.pixels, patch.columns), patch.rows),
                 0);
  });
}

// Boxes are (x, y, width, height, degrees).
Value RotatedRoiAlign(Value x, Value rois, const RotatedRoiAlignAttrs& attrs) {
  const Regions regions = SplitRegions(x, rois, 5);
  const Ints& bins = attrs.pooled_size;
  const Value angles =
      Cast(Cast(Column(regions.boxes, 4), kFloat64) * std::numbers::pi / 180, x.dtype());
  const Values sequences = {regions.boxes * attrs.spatial_scale, Cos(angles), Sin(angles)};
  return PoolEach(regions, sequences, [&](Value image, const Values& rows) {
    const Value box = rows[0], cosine = rows[1], sine = rows[2];
    auto from_center = [&](int axis) {
      const Value length = Maximum(EndOf(box, axis), 1);
      return SamplePoints(length * -0.5, length, bins[axis], attrs.sampling_ratio);
    };
    const Value down = from_center(kDown), across = from_center(kAcross);
    const Value v = Reshape(down, {1, down.count(), 1}), u = Reshape(across, {across.count()});
    const Value xs = u * cosine + v * sine + StartOf(box, kAcross);
    const Value ys = v * cosine - u * sine + StartOf(box, kDown);
    const Value pixels = x.size(0) == 1 ? x : Gather(x, Unsqueeze(image, {0}));
    const Value samples = Where(IsNearImage(ys, x.size(2)) & IsNearImage(xs, x.size(3)),
                                SamplePixels(pixels, ys, xs, Surround::kEdge), 0);
    const Sizes binned = {x.size(1), bins[kDown], down.size(1), bins[kAcross], across.size(1)};
    return ReduceMean(Reshape(samples, binned), {2, 4});
  });
}

Value GroupedPlanes(Value x, const PsRoiPoolingAttrs& attrs) {
  const int64_t groups = attrs.group_size;
  RequireEqual(x.size(1), attrs.output_dim * groups * groups, "the data's channels");
  return PlanesOfBins(x, {groups, groups}, attrs.pooled_size);
}

// The outer edges of the boxes' pixels, on the feature map.
Value ScaledPixelEdges(Value boxes, float scale) {
  return (RoundHalfAway(boxes) + FloatsLike(boxes, {0, 0, 1, 1})) * scale;
}

Value LengthAlong(Value box, int axis) {
  return Maximum(EndOf(box, axis) - StartOf(box, axis), 0.1);
}

// Makes sums into means. That of nothing is 0.
Value Normalised(Value weights, Value counted) {
  return weights /
         Maximum(ReduceSum(Cast(counted, weights.dtype()), {counted.rank() - 1}, true), 1);
}

Value PsRoiPooling(Value x, Value rois, const PsRoiPoolingAttrs& attrs) {
  const Regions regions = SplitRegions(x, rois);
  const Value planes = GroupedPlanes(x, attrs);
  auto weights = [&](Value box, int axis) {
    const int64_t bins = attrs.pooled_size[axis];
    const Value edges =
        IotaLike(box, bins + 1) * (LengthAlong(box, axis) / bins) + StartOf(box, axis);
    const Value members = PixelsBetween(edges, Operand(0).Like(box), x.size(axis + 2));
    return Normalised(Cast(members, x.dtype()), members);
  };
  const Value boxes = ScaledPixelEdges(regions.boxes, attrs.spatial_scale);
  return PoolEach(regions, {boxes}, [&](Value image, const Values& box) {
    return SumsOfOwnPlanes(planes, image, Unsqueeze(weights(box[0], kDown), {1}),
                           weights(box[0], kAcross));
  });
}

// How far each bin moves, as a share of its region: [regions, classes, bins, bins, 2].
Value BinShifts(Value rois, std::optional<Value> parts, const DeformablePsRoiPoolingAttrs& attrs) {
  Require(parts.has_value() != attrs.no_trans,
          attrs.no_trans ? "found offsets, although no_trans is set" : "the offsets are missing");
  if (!parts) return Full(rois.builder(), rois.dtype(), {rois.size(0), 1, 1, 1, 2}, 0);
  RequireRank(*parts, 4, "the offsets");
  const int64_t bins = attrs.pooled_size[0], side = attrs.part_size;
  const Value pairs = Reshape(*parts, {rois.size(0), parts->size(1) / 2, 2, side, side});
  const Value part = Cast(IotaLike(rois, bins) / bins * side, kInt64);
  return MoveAxis(Gather(Gather(pairs, part, 3), part, 4), 2, 4) * attrs.trans_std;
}

Value DeformablePsRoiPooling(Value x, Value rois, std::optional<Value> parts,
                             const DeformablePsRoiPoolingAttrs& attrs) {
  const Regions regions = SplitRegions(x, rois);
  const int64_t bins = attrs.pooled_size[0], samples = attrs.sample_per_part;
  const Value shifts = BinShifts(rois, parts, attrs);
  const Size classes = shifts.size(1);
  const Value planes =
      Reshape(GroupedPlanes(x, attrs),
              {x.size(0), classes, attrs.output_dim / classes, bins, bins, x.size(2), x.size(3)});
  auto weights = [&](Value box, Value shift, int axis) {
    const Value length = LengthAlong(box, axis), bin = length / bins;
    const Value index = Unsqueeze(IotaLike(box, bins), {1 - axis});
    const Value starts = index * bin + StartOf(box, axis) + StartOf(shift, axis) * length;
    const Value at = Unsqueeze(starts, {1, 4}) + IotaLike(box, samples) * (bin / samples);
    const Size size = x.size(axis + 2);
    const Value inside = (at >= -0.5) & (at <= Operand(size).Like(at) - 0.5);
    return Normalised(BilinearWeights(at, inside, size), inside);
  };
  const Value boxes = ScaledPixelEdges(regions.boxes, attrs.spatial_scale) - 0.5;
  return PoolEach(regions, {boxes, shifts}, [&](Value image, const Values& rows) {
    const Value means = SumsOfOwnPlanes(planes, image, weights(rows[0], rows[1], kDown),
                                        weights(rows[0], rows[1], kAcross));
    return Reshape(means, {attrs.output_dim, bins, bins});
  });
}

constexpr Translator kRegions[] = {
    {"ROIPooling", Bind<RoiPooling>},
    {"_contrib_DeformablePSROIPooling", Bind<DeformablePsRoiPooling>},
    {"_contrib_PSROIPooling", Bind<PsRoiPooling>},
    {"_contrib_ROIAlign", Bind<RoiAlign>},
    {"_contrib_RROIAlign", Bind<RotatedRoiAlign>},
};

}  // namespace

std::span<const Translator> RegionsTranslators() { return kRegions; }

}  // namespace onnxferry::mxnet
