#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/kernels/resize.h"
#include "runtime_check/kernels/window.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

struct Box {
  float low[2];
  float high[2];
  float area;
};

Box ReadBox(const float* values, bool centred) {
  Box box{};
  for (int axis = 0; axis < 2; ++axis) {
    const float a = values[axis], b = values[axis + 2];
    box.low[axis] = centred ? a - b / 2 : std::min(a, b);
    box.high[axis] = centred ? a + b / 2 : std::max(a, b);
  }
  box.area = (box.high[0] - box.low[0]) * (box.high[1] - box.low[1]);
  return box;
}

bool OverlapsMoreThan(const Box& a, const Box& b, float threshold) {
  const float height = std::min(a.high[0], b.high[0]) - std::max(a.low[0], b.low[0]);
  const float width = std::min(a.high[1], b.high[1]) - std::max(a.low[1], b.low[1]);
  const float shared = height * width;
  return height > 0 && width > 0 && shared / (a.area + b.area - shared) > threshold;
}

struct Suppression {
  int64_t most_boxes;
  float overlap;
  std::optional<float> least_score;

  // Of equal scores, the earlier box comes first.
  Ints Select(const std::vector<Box>& boxes, const float* scores) const {
    Ints candidates;
    for (int64_t i = 0; i < std::ssize(boxes); ++i) {
      if (least_score ? scores[i] > *least_score : !std::isnan(scores[i])) candidates.push_back(i);
    }
    std::ranges::stable_sort(candidates, std::greater(), [&](int64_t i) { return scores[i]; });
    Ints kept;
    for (int64_t i : candidates) {
      if (std::ssize(kept) >= most_boxes) break;
      auto hides = [&](int64_t j) { return OverlapsMoreThan(boxes[i], boxes[j], overlap); };
      if (std::ranges::none_of(kept, hides)) kept.push_back(i);
    }
    return kept;
  }
};

Tensor NonMaxSuppression(const OpCall& call) {
  const Tensor &corners = call.input(0), &scores = call.input(1);
  if (scores.rank() != 3 || corners.shape() != Shape{scores.size(0), scores.size(2), 4}) {
    Reject("boxes ", ToString(corners.shape()), " do not suit scores ", ToString(scores.shape()));
  }
  const Suppression suppression = {
      .most_boxes = call.has(2) ? call.input(2).Item<int64_t>() : 0,
      .overlap = call.has(3) ? call.input(3).Item<float>() : 0,
      .least_score = call.has(4) ? std::optional(call.input(4).Item<float>()) : std::nullopt};
  const bool centred = call.Flag("center_point_box");
  const int64_t classes = scores.size(1), count = scores.size(2);
  Ints rows;
  for (int64_t image = 0; image < scores.size(0) && scores.count() > 0; ++image) {
    std::vector<Box> boxes;
    for (int64_t i = 0; i < count; ++i) {
      boxes.push_back(ReadBox(&corners.values<float>()[(image * count + i) * 4], centred));
    }
    std::vector<Ints> kept(classes);
    kernels::ParallelFor(classes, 50 * count, [&](int64_t begin, int64_t end) {
      for (int64_t c = begin; c < end; ++c) {
        kept[c] = suppression.Select(boxes, &scores.values<float>()[(image * classes + c) * count]);
      }
    });
    for (int64_t c = 0; c < classes; ++c) {
      for (int64_t i : kept[c]) rows.insert(rows.end(), {image, c, i});
    }
  }
  return Tensor::Of({std::ssize(rows) / 3, 3}, rows);
}

// How RoiAlign samples along one axis of the image.
struct RoiAxis {
  int64_t size;
  int64_t bins;
  int64_t sampling_ratio;
  float scale;
  bool half_pixel;

  // For each bin, the taps of all its samples, and how many samples a bin has. A sample that is
  // more than one element outside the image counts as zero.
  template <typename T>
  std::pair<kernels::AxisTaps, int64_t> Sample(T from, T to) const {
    const T offset = half_pixel ? 0.5 : 0;
    const T start = from * scale - offset;
    const T length = to * scale - offset - start;
    const T bin_size = (half_pixel ? length : std::max<T>(length, 1)) / bins;
    const T wanted = sampling_ratio > 0 ? sampling_ratio : std::max<T>(std::ceil(bin_size), 0);
    Require(std::isfinite(wanted), "a region runs from ", from, " to ", to);
    kernels::CheckTapCount(bins, 2 * wanted);
    const auto samples = static_cast<int64_t>(wanted);
    kernels::AxisTaps taps(bins);
    for (int64_t bin = 0; bin < bins; ++bin) {
      std::vector<double> inside;
      for (int64_t i = 0; i < samples; ++i) {
        const T x = start + bin * bin_size + (i + T{0.5}) * bin_size / samples;
        if (x >= -1 && x <= size) inside.push_back(x);
      }
      for (const std::vector<kernels::Tap>& sample : kernels::LinearTaps(inside, size)) {
        taps[bin].insert(taps[bin].end(), sample.begin(), sample.end());
      }
      // Terms of zero take part in a maximum.
      if (std::ssize(taps[bin]) < 2 * samples && size > 0) taps[bin].push_back({0, 0});
    }
    return {taps, samples};
  }
};

// ONNX's maximum is over the weighted corners of the samples, not over the samples' values.
template <typename T>
T PoolBin(const T* plane, int64_t width, const std::vector<kernels::Tap>& rows,
          const std::vector<kernels::Tap>& columns, int64_t samples, bool average) {
  if (rows.empty() || columns.empty()) return 0;
  double result = average ? 0 : -std::numeric_limits<double>::infinity();
  for (const kernels::Tap& row : rows) {
    for (const kernels::Tap& column : columns) {
      const double weight = row.weight * column.weight;
      const double term = weight == 0 ? 0 : weight * plane[row.index * width + column.index];
      result = average ? result + term : std::max(result, term);
    }
  }
  return average ? result / samples : result;
}

Tensor RoiAlign(const OpCall& call) {
  const Tensor &x = call.input(0), &rois = call.input(1);
  const Ints images = call.input(2).ToVector<int64_t>();
  if (x.rank() != 4 || rois.shape() != Shape{std::ssize(images), 4}) {
    Reject("expected images of 4 axes and ", images.size(), " regions, but found ",
           ToString(x.shape()), " and ", ToString(rois.shape()));
  }
  const std::string mode = call.String("mode", "avg");
  Require(mode == "avg" || mode == "max", "unknown mode \"", mode, "\"");
  const bool average = mode == "avg";
  const bool half_pixel = call.opset() >= 16 && call.String("coordinate_transformation_mode",
                                                            "half_pixel") == "half_pixel";
  auto along = [&](int64_t axis, const char* bins) {
    return RoiAxis{x.size(axis), call.Int(bins, 1), call.Int("sampling_ratio", 0),
                   call.Float("spatial_scale", 1), half_pixel};
  };
  const RoiAxis down = along(2, "output_height"), across = along(3, "output_width");
  const int64_t channels = x.size(1), area = down.size * across.size;

  return kernels::InFloatLane(x, [&]<typename T>(const T* planes) {
    Tensor y =
        Tensor::Uninitialized(DTypeOf<T>(), {rois.size(0), channels, down.bins, across.bins});
    if (y.count() == 0) return y;
    const std::vector<T> corners = rois.ToVector<T>();
    const int64_t per_region = y.count() / rois.size(0);
    kernels::ParallelFor(rois.size(0), 16 * per_region, [&](int64_t begin, int64_t end) {
      T* out = y.mutable_values<T>().data() + begin * per_region;
      for (int64_t r = begin; r < end; ++r) {
        Require(images[r] >= 0 && images[r] < x.size(0), "batch index ", images[r],
                " is out of range");
        const auto [rows, row_samples] = down.Sample(corners[4 * r + 1], corners[4 * r + 3]);
        const auto [columns, column_samples] = across.Sample(corners[4 * r], corners[4 * r + 2]);
        for (int64_t c = 0; c < channels; ++c) {
          const T* plane = planes + (images[r] * channels + c) * area;
          for (const auto& row : rows) {
            for (const auto& column : columns) {
              *out++ =
                  PoolBin(plane, across.size, row, column, row_samples * column_samples, average);
            }
          }
        }
      }
    });
    return y;
  });
}

// The pixels of each bin along one axis. A region runs from one rounded corner through the other.
std::vector<kernels::Interval> RoundedBins(float from, float to, int64_t bins, int64_t size) {
  const float start = std::round(from);
  const float bin_size = std::max(std::round(to) - start + 1, 1.0F) / bins;
  auto on_image = [&](float x) { return x > 0 ? std::llrint(std::min<float>(x, size)) : 0; };
  std::vector<kernels::Interval> pixels;
  for (int64_t bin = 0; bin < bins; ++bin) {
    pixels.push_back({on_image(start + std::floor(bin * bin_size)),
                      on_image(start + std::ceil((bin + 1) * bin_size))});
  }
  return pixels;
}

template <typename T>
T LargestIn(const T* plane, int64_t width, kernels::Interval rows, kernels::Interval columns) {
  if (rows.size() <= 0 || columns.size() <= 0) return 0;
  T largest = std::numeric_limits<T>::lowest();
  for (int64_t y = rows.begin; y < rows.end; ++y) {
    for (int64_t x = columns.begin; x < columns.end; ++x) {
      largest = std::max(largest, plane[y * width + x]);
    }
  }
  return largest;
}

Tensor MaxRoiPool(const OpCall& call) {
  const Tensor &x = call.input(0), &rois = call.input(1);
  const Ints bins = call.IntList("pooled_shape");
  if (x.rank() != 4 || rois.shape() != Shape{rois.size(0), 5} || bins.size() != 2) {
    Reject("expected images of 4 axes, regions of 5 numbers and bins along 2 axes, but found ",
           ToString(x.shape()), ", ", ToString(rois.shape()), " and ", ToString(bins));
  }
  const float scale = call.Float("spatial_scale", 1);
  const std::vector<float> regions = rois.ToVector<float>();
  const int64_t channels = x.size(1), height = x.size(2), width = x.size(3);
  return kernels::InFloatLane(x, [&]<typename T>(const T* planes) {
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), {rois.size(0), channels, bins[0], bins[1]});
    if (y.count() == 0) return y;
    const int64_t per_region = y.count() / rois.size(0);
    kernels::ParallelFor(rois.size(0), 16 * per_region, [&](int64_t begin, int64_t end) {
      T* out = y.mutable_values<T>().data() + begin * per_region;
      for (int64_t r = begin; r < end; ++r) {
        const float* roi = &regions[5 * r];
        Require(roi[0] > -1 && roi[0] < x.size(0), "batch index ", roi[0], " is out of range");
        const auto rows = RoundedBins(roi[2] * scale, roi[4] * scale, bins[0], height);
        const auto columns = RoundedBins(roi[1] * scale, roi[3] * scale, bins[1], width);
        for (int64_t c = 0; c < channels; ++c) {
          const T* plane = planes + (static_cast<int64_t>(roi[0]) * channels + c) * height * width;
          for (kernels::Interval row : rows) {
            for (kernels::Interval column : columns) *out++ = LargestIn(plane, width, row, column);
          }
        }
      }
    });
    return y;
  });
}

constexpr OnnxOp kOps[] = {
    {"MaxRoiPool", MaxRoiPool},
    {"NonMaxSuppression", NonMaxSuppression},
    {"RoiAlign", RoiAlign},
};

}  // namespace

std::span<const OnnxOp> DetectionOps() { return kOps; }

}  // namespace onnxferry::ops
