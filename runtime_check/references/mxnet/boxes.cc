#include "runtime_check/references/mxnet/common/boxes.h"

#include <cmath>

#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/expect.h"

namespace onnxferry::mxnet {
namespace {

template <typename T>
void ConvertBox(T* box, BoxFormat to) {
  if (box[0] < 0) return;
  for (int axis : {0, 1}) {
    const T first = box[axis], second = box[axis + 2];
    box[axis] = to == BoxFormat::kCenter ? (first + second) / 2 : first - second / 2;
    box[axis + 2] = to == BoxFormat::kCenter ? second - first : first + second / 2;
  }
}

// Writes the survivors among one image's rows to `out`.
template <typename T>
void SuppressRows(const T* rows, int64_t count, int64_t width, const BoxNmsAttrs& attrs, T* out) {
  const bool has_ids = attrs.id_index >= 0;
  auto score = [&](int64_t i) { return rows[i * width + attrs.score_index]; };
  Ints valid;
  for (int64_t i = 0; i < count; ++i) {
    const bool background = has_ids && rows[i * width + attrs.id_index] == attrs.background_id;
    if (score(i) > attrs.valid_thresh && !background) valid.push_back(i);
  }
  auto hides = [&](const Box<T>& a, const Box<T>& b) { return a.Iou(b) > attrs.overlap_thresh; };
  Suppressor<T> suppressor;
  for (int64_t i : BestFirst(std::move(valid), attrs.topk < 0 ? count : attrs.topk, score)) {
    const T* row = rows + i * width;
    const int64_t id =
        has_ids && !attrs.force_suppress ? std::llrint(std::trunc(row[attrs.id_index])) : 0;
    if (!suppressor.Keeps(Box<T>(row + attrs.coord_start, attrs.in_format), id, hides)) continue;
    std::copy_n(row, width, out);
    if (attrs.in_format != attrs.out_format) ConvertBox(out + attrs.coord_start, attrs.out_format);
    out += width;
  }
}

Tensor BoxNms(const Tensor& x, const BoxNmsAttrs& attrs) {
  const int64_t count = x.size(-2), width = x.size(-1);
  Require(width > std::max({attrs.coord_start + 3, attrs.score_index, attrs.id_index}), "rows of ",
          width, " numbers are too short for coord_start, score_index and id_index");
  if (attrs.topk == 0) return x;
  return kernels::InFloatLane(x, [&]<typename T>(const T* rows) {
    Tensor y = Tensor::Full(DTypeOf<T>(), x.shape(), -1);
    for (int64_t first = 0; first < x.count(); first += count * width) {
      SuppressRows(rows + first, count, width, attrs, &y.mutable_values<T>()[first]);
    }
    return y;
  });
}

Tensor BoxIou(const Tensor& a, const Tensor& b, const BoxIouAttrs& attrs) {
  Shape shape;
  for (const Tensor& boxes : {a, b}) {
    Require(boxes.size(-1) == 4, "a box has 4 coordinates, but found ", boxes.size(-1));
    shape.insert(shape.end(), boxes.shape().begin(), boxes.shape().end() - 1);
  }
  return kernels::InFloatLane(a, [&]<typename T>(const T* left) {
    const std::vector<T> right = b.ToVector<T>();
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), shape);
    T* out = y.mutable_values<T>().data();
    for (int64_t i = 0; i < a.count(); i += 4) {
      for (int64_t j = 0; j < b.count(); j += 4) {
        Box<T> one(&right[j], attrs.format), other(left + i, attrs.format);
        // The order decides which coordinate is taken beside a NaN.
        if (attrs.format == BoxFormat::kCenter) std::swap(one, other);
        *out++ = one.Shared(other) <= 0 ? 0 : one.Iou(other);
      }
    }
    return y;
  });
}

Tensor BoxDecode(const Tensor& x, const Tensor& anchors, const BoxDecodeAttrs& attrs) {
  ExpectShape(x, {x.size(0), anchors.count() / 4, 4}, "the data");
  Require(anchors.size(-1) == 4, "an anchor has 4 coordinates, but found ", anchors.size(-1));
  return kernels::InFloatLane(x, [&]<typename T>(const T* offsets) {
    const std::vector<T> anchor = anchors.ToVector<T>();
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), x.shape());
    const std::span<T> out = y.mutable_values<T>();
    for (int64_t box = 0; box < x.count(); box += 4) {
      for (int axis : {0, 1}) {
        const int64_t i = box + axis;
        T center = anchor[i % anchor.size()], size = anchor[i % anchor.size() + 2];
        if (attrs.format == BoxFormat::kCorner) {
          size -= center;
          center += size / 2;
        }
        T growth = offsets[i + 2] * attrs.stds[axis + 2];
        if (attrs.clip > 0) growth = std::min<T>(attrs.clip, growth);
        const T middle = offsets[i] * attrs.stds[axis] * size + center;
        const T half = std::exp(growth) * size / 2;
        out[i] = middle - half;
        out[i + 2] = middle + half;
      }
    }
    return y;
  });
}

Tensors BoxEncode(const Tensor& samples, const Tensor& matches, const Tensor& anchors,
                  const Tensor& boxes, const Tensor& means, const Tensor& stds) {
  const int64_t batch = samples.size(0), count = samples.size(1), choices = boxes.size(1);
  ExpectShape(samples, {batch, count}, "the samples");
  ExpectShape(matches, {batch, count}, "the matches");
  ExpectShape(anchors, {batch, count, 4}, "the anchors");
  ExpectShape(boxes, {batch, std::max<int64_t>(choices, 1), 4}, "the boxes");
  ExpectShape(means, {4}, "the means");
  ExpectShape(stds, {4}, "the deviations");
  const Ints match = matches.ToVector<int64_t>();
  return kernels::WithFloatLane(anchors.dtype(), [&]<typename T>(T) -> Tensors {
    const auto sample = samples.ToVector<T>(), mean = means.ToVector<T>(),
               deviation = stds.ToVector<T>(), all_anchors = anchors.ToVector<T>(),
               all_boxes = boxes.ToVector<T>();
    std::vector<T> targets(anchors.count()), masks(anchors.count());
    for (int64_t i = 0; i < batch * count; ++i) {
      if (!(sample[i] > 0.5)) continue;
      const T* anchor = &all_anchors[4 * i];
      const T* box =
          &all_boxes[4 * (i / count * choices + std::clamp<int64_t>(match[i], 0, choices - 1))];
      for (int axis : {0, 1}) {
        const T size = box[axis + 2] - box[axis], unit = anchor[axis + 2] - anchor[axis];
        const T shift = (box[axis] + size / 2 - (anchor[axis] + unit / 2)) / unit;
        targets[4 * i + axis] = (shift - mean[axis]) / deviation[axis];
        targets[4 * i + axis + 2] = (std::log(size / unit) - mean[axis + 2]) / deviation[axis + 2];
      }
      std::fill_n(&masks[4 * i], 4, 1);
    }
    return {Tensor::Of(anchors.shape(), targets).As(anchors.dtype()),
            Tensor::Of(anchors.shape(), masks).As(anchors.dtype())};
  });
}

Tensors BipartiteMatching(const Tensor& x, const BipartiteMatchingAttrs& attrs) {
  const int64_t rows = x.size(-2), columns = x.size(-1);
  Shape row_shape(x.shape().begin(), x.shape().end() - 1), column_shape = row_shape;
  column_shape.back() = columns;
  Ints of_row(NumElements(row_shape), -1), of_column(NumElements(column_shape), -1);
  const std::vector<double> scores = x.ToVector<double>();
  const double sign = attrs.is_ascend ? -1 : 1;
  for (int64_t image = 0; image * rows * columns < x.count(); ++image) {
    auto merit = [&](int64_t i) { return sign * scores[image * rows * columns + i]; };
    Ints eligible;
    for (int64_t i = 0; i < rows * columns; ++i) {
      if (merit(i) > sign * attrs.threshold) eligible.push_back(i);
    }
    int64_t pairs = 0;
    for (int64_t i : BestFirst(std::move(eligible), rows * columns, merit)) {
      int64_t& column = of_row[image * rows + i / columns];
      int64_t& row = of_column[image * columns + i % columns];
      if (column >= 0 || row >= 0) continue;
      column = i % columns;
      row = i / columns;
      if (++pairs > attrs.topk && attrs.topk > 0) break;
    }
  }
  return {Tensor::Of(row_shape, of_row).As(x.dtype()),
          Tensor::Of(column_shape, of_column).As(x.dtype())};
}

constexpr Reference kBoxes[] = {
    {"_contrib_bipartite_matching", Bind<BipartiteMatching>, Agreement::kDiscrete},
    {"_contrib_box_decode", Bind<BoxDecode>, Agreement::kSummed},
    {"_contrib_box_encode", Bind<BoxEncode>, Agreement::kSelected},
    {"_contrib_box_iou", Bind<BoxIou>, Agreement::kRounded},
    {"_contrib_box_nms", Bind<BoxNms>, Agreement::kDiscrete},
};

}  // namespace

std::span<const Reference> BoxesReferences() { return kBoxes; }

}  // namespace onnxferry::mxnet
