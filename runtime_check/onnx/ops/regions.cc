// Pooling over regions of images.

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/kernels/resampling.h"
#include "runtime_check/kernels/window.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

// Calls `pool(region, planes, out)` with the planes of each region's image, and the place for its
// bins [channels, rows, columns].
template <typename Pool>
Tensor PoolEachRegion(const Tensor& x, const Ints& images, const Ints& bins, const Pool& pool) {
  const int64_t regions = std::ssize(images);
  return kernels::InFloatLane(x, [&]<typename T>(const T* planes) {
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), {regions, x.size(1), bins[0], bins[1]});
    if (y.count() == 0) return y;
    const int64_t per_image = x.size(1) * x.size(2) * x.size(3);
    const int64_t per_region = y.count() / regions;
    T* out = y.mutable_values<T>().data();
    kernels::ParallelFor(regions, 16 * per_region, [&](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) {
        Require(images[r] >= 0 && images[r] < x.size(0), "batch index ", images[r],
                " is out of range");
        pool(r, planes + images[r] * per_image, out + r * per_region);
      }
    });
    return y;
  });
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
  // The work in a region grows with the square of the ratio, whatever the size of the image.
  const double ratio = std::max<int64_t>(down.sampling_ratio, 0);
  kernels::CheckTapCount(NumElements(Shape{down.bins, across.bins}), 4 * ratio * ratio);

  const std::vector<double> corners = rois.ToVector<double>();
  auto pool = [&]<typename T>(int64_t region, const T* plane, T* out) {
    const double* roi = &corners[4 * region];
    const auto [rows, row_samples] = down.Sample<T>(roi[1], roi[3]);
    const auto [columns, column_samples] = across.Sample<T>(roi[0], roi[2]);
    for (int64_t c = 0; c < x.size(1); ++c, plane += down.size * across.size) {
      for (const auto& row : rows) {
        for (const auto& column : columns) {
          *out++ = PoolBin(plane, across.size, row, column, row_samples * column_samples, average);
        }
      }
    }
  };
  return PoolEachRegion(x, images, {down.bins, across.bins}, pool);
}

// The pixels of each bin along one axis. A region runs from one rounded corner through the other.
std::vector<kernels::Interval> RoundedBins(float from, float to, int64_t bins, int64_t size) {
  const float start = std::round(from);
  const float bin_size = std::max(std::round(to) - start + 1, 1.0F) / bins;
  auto on_image = [&](float x) { return x > 0 ? std::llrint(std::min<double>(x, size)) : 0; };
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
  const int64_t height = x.size(2), width = x.size(3);
  auto pool = [&]<typename T>(int64_t region, const T* plane, T* out) {
    const float* roi = &regions[5 * region];
    const auto rows = RoundedBins(roi[2] * scale, roi[4] * scale, bins[0], height);
    const auto columns = RoundedBins(roi[1] * scale, roi[3] * scale, bins[1], width);
    for (int64_t c = 0; c < x.size(1); ++c, plane += height * width) {
      for (kernels::Interval row : rows) {
        for (kernels::Interval column : columns) *out++ = LargestIn(plane, width, row, column);
      }
    }
  };
  return PoolEachRegion(x, kernels::Pick(rois, 1, 0).ToVector<int64_t>(), bins, pool);
}

constexpr OnnxOp kOps[] = {{"MaxRoiPool", MaxRoiPool}, {"RoiAlign", RoiAlign}};

}  // namespace

std::span<const OnnxOp> RegionsOps() { return kOps; }

}  // namespace onnxferry::ops
