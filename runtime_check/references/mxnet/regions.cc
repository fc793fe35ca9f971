// A region that names no image of the batch gives zeros. MXNet defines that only for ROIPooling.

#include "frontend/mxnet/attrs/regions.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/kernels/window.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/expect.h"

namespace onnxferry::mxnet {
namespace {

// One bin of one region, which accumulates all its channels at once. Pairs are (y, x).
template <typename T>
struct Bin {
  int64_t region;
  const T* box;  // The region's row, after the index of its image.
  std::array<int64_t, 2> index;
  std::array<int64_t, 2> image_size;
  std::span<T> channels;
  const T* pixels;     // What the first of `channels` reads in the first pixel.
  int64_t pixel_step;  // From one pixel to the next.

  T Start(int axis) const { return box[1 - axis]; }
  T End(int axis) const { return box[3 - axis]; }
  const T* At(int64_t y, int64_t x) const { return pixels + (y * image_size[1] + x) * pixel_step; }

  // The pixels from `begin` up to `end` that are on the image.
  kernels::Interval Clamped(int axis, T begin, T end) const {
    auto clamp = [&](T at) { return at > 0 ? std::llrint(std::min<T>(at, image_size[axis])) : 0; };
    return {clamp(begin), std::max(clamp(begin), clamp(end))};
  }

  void Add(int64_t y, int64_t x, T weight) const {
    const T* pixel = At(y, x);
#pragma omp simd
    for (size_t c = 0; c < channels.size(); ++c) channels[c] += weight * pixel[c];
  }

  // Adds a bilinear sample, unless it lies outside the given reach before the first pixel's centre
  // and past the last one's.
  bool AddSample(T y, T x, T reach) const {
    const T last_y = image_size[0] - 1, last_x = image_size[1] - 1;
    if (!(y >= -reach && y <= last_y + reach && x >= -reach && x <= last_x + reach)) return false;
    y = std::clamp<T>(y, 0, last_y);
    x = std::clamp<T>(x, 0, last_x);
    const auto top = static_cast<int64_t>(y), left = static_cast<int64_t>(x);
    const T down = y - top, right = x - left;
    const int64_t bottom = top + (down > 0), next = left + (right > 0);
    const T *a = At(top, left), *b = At(top, next), *c = At(bottom, left), *d = At(bottom, next);
#pragma omp simd
    for (size_t i = 0; i < channels.size(); ++i) {
      channels[i] += (1 - down) * (1 - right) * a[i] + (1 - down) * right * b[i] +
                     down * (1 - right) * c[i] + down * right * d[i];
    }
    return true;
  }

  void DivideBy(int64_t count) const {
    for (T& sum : channels) sum /= std::max<int64_t>(count, 1);
  }
};

struct Layout {
  Ints bins;
  Ints groups = {1, 1};  // Each channel of the result is a grid of this many in the data.
  int64_t row_length = 5;
};

// Calls `pool` on every Bin.
template <typename Pool>
Tensor PoolBins(const Tensor& x, const Tensor& rois, const Layout& layout, const Pool& pool) {
  ExpectRank(x, 4, "the data");
  ExpectShape(rois, {rois.size(0), layout.row_length}, "the regions");
  const int64_t groups = NumElements(layout.groups), channels = x.size(1) / groups;
  const int64_t height = x.size(2), width = x.size(3), bins = NumElements(layout.bins);
  Require(x.count() > 0 && x.size(1) % groups == 0, "the data's ", x.size(1),
          " channels must be a positive multiple of ", groups, ", on an image that is not empty");
  // Up to here, a float holds the place of every pixel.
  constexpr int64_t kLongestSide = 1 << 24;
  Require(std::max(height, width) <= kLongestSide, "the image's sides must be at most ",
          kLongestSide);
  const Tensor channels_last =
      kernels::Transpose(x.Reshaped({x.size(0), channels, groups, height * width}), {0, 3, 2, 1});
  return kernels::InFloatLane(channels_last, [&]<typename T>(const T* images) {
    const std::vector<T> rows = rois.ToVector<T>();
    Tensor y =
        Tensor::Zeros(DTypeOf<T>(), {rois.size(0), channels, layout.bins[0], layout.bins[1]});
    const std::span<T> out = y.mutable_values<T>();
    kernels::ParallelFor(rois.size(0), 16 * bins * channels, [&](int64_t begin, int64_t end) {
      std::vector<T> sums;
      for (int64_t r = begin; r < end; ++r) {
        const T* row = &rows[r * layout.row_length];
        if (!(row[0] > -1 && row[0] < x.size(0))) continue;
        const T* image = images + static_cast<int64_t>(row[0]) * height * width * x.size(1);
        for (int64_t bin = 0; bin < bins; ++bin) {
          const std::array index = {bin / layout.bins[1], bin % layout.bins[1]};
          auto group = [&](int axis) {
            return index[axis] * layout.groups[axis] / layout.bins[axis];
          };
          const T* pixels = image + (group(0) * layout.groups[1] + group(1)) * channels;
          sums.assign(channels, 0);
          pool(Bin<T>{r, row + 1, index, {height, width}, sums, pixels, x.size(1)});
          for (int64_t c = 0; c < channels; ++c) out[(r * channels + c) * bins + bin] = sums[c];
        }
      }
    });
    return y;
  });
}

// Where one of the `bins` that divide a length is sampled.
template <typename T>
std::vector<T> SamplesOfBin(T start, T length, int64_t index, int64_t bins, int64_t ratio) {
  constexpr int64_t kMostSamples = 1024;
  const T size = length / bins, count = ratio > 0 ? ratio : std::ceil(size);
  Require(count <= kMostSamples, "a bin would need ", count, " samples along one side");
  std::vector<T> samples;
  for (int i = 0; i < count; ++i)
    samples.push_back(start + index * size + (i + T{0.5}) * size / count);
  return samples;
}

Tensor RoiAlign(const Tensor& x, const Tensor& rois, const RoiAlignAttrs& attrs) {
  Layout layout{attrs.pooled_size};
  if (attrs.position_sensitive) layout.groups = attrs.pooled_size;
  return PoolBins(x, rois, layout, [&]<typename T>(const Bin<T>& bin) {
    auto samples = [&](int axis) {
      const T offset = attrs.aligned ? 0.5 : 0;
      const T start = bin.Start(axis) * attrs.spatial_scale - offset;
      const T length = bin.End(axis) * attrs.spatial_scale - offset - start;
      return SamplesOfBin(start, attrs.aligned ? length : std::max<T>(length, 1), bin.index[axis],
                          attrs.pooled_size[axis], attrs.sample_ratio);
    };
    const std::vector<T> rows = samples(0), columns = samples(1);
    for (T row : rows) {
      for (T column : columns) bin.AddSample(row, column, 1);
    }
    bin.DivideBy(rows.size() * columns.size());
  });
}

Tensor RotatedRoiAlign(const Tensor& x, const Tensor& rois, const RotatedRoiAlignAttrs& attrs) {
  const Layout layout{.bins = attrs.pooled_size, .row_length = 6};
  return PoolBins(x, rois, layout, [&]<typename T>(const Bin<T>& bin) {
    auto samples = [&](int axis) {
      const T length = std::max<T>(bin.box[3 - axis] * attrs.spatial_scale, 1);
      return SamplesOfBin(-length / 2, length, bin.index[axis], attrs.pooled_size[axis],
                          attrs.sampling_ratio);
    };
    const T angle = bin.box[4] * std::numbers::pi / 180;
    const T cosine = std::cos(angle), sine = std::sin(angle);
    const std::vector<T> rows = samples(0), columns = samples(1);
    for (T v : rows) {
      for (T u : columns) {
        bin.AddSample(v * cosine - u * sine + bin.box[1] * attrs.spatial_scale,
                      u * cosine + v * sine + bin.box[0] * attrs.spatial_scale, 1);
      }
    }
    bin.DivideBy(rows.size() * columns.size());
  });
}

Tensor RoiPooling(const Tensor& x, const Tensor& rois, const RegionAttrs& attrs) {
  return PoolBins(x, rois, {attrs.pooled_size}, [&]<typename T>(const Bin<T>& bin) {
    auto pixels = [&](int axis) {
      const T start = std::round(bin.Start(axis) * attrs.spatial_scale);
      const T end = std::round(bin.End(axis) * attrs.spatial_scale);
      const T size = std::max<T>(end - start + 1, 1) / attrs.pooled_size[axis];
      return bin.Clamped(axis, std::floor(bin.index[axis] * size) + start,
                         std::ceil((bin.index[axis] + 1) * size) + start);
    };
    const kernels::Interval rows = pixels(0), columns = pixels(1);
    if (rows.size() == 0 || columns.size() == 0) return;
    std::ranges::fill(bin.channels, std::numeric_limits<float>::lowest());
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (int64_t column = columns.begin; column < columns.end; ++column) {
        const T* pixel = bin.At(row, column);
        for (T& largest : bin.channels) largest = std::max(largest, *pixel++);
      }
    }
  });
}

Layout GroupedLayout(const Tensor& x, const PsRoiPoolingAttrs& attrs) {
  const int64_t channels = attrs.output_dim * attrs.group_size * attrs.group_size;
  ExpectShape(x, {x.size(0), channels, x.size(2), x.size(3)}, "the data");
  return {attrs.pooled_size, {attrs.group_size, attrs.group_size}};
}

// The start and the length of a region whose corners are rounded before they are scaled.
template <typename T>
std::pair<T, T> RoundedSpan(const Bin<T>& bin, int axis, T scale, T offset) {
  const T start = std::round(bin.Start(axis)) * scale - offset;
  const T end = (std::round(bin.End(axis)) + 1) * scale - offset;
  return {start, std::max<T>(end - start, 0.1)};
}

Tensor PsRoiPooling(const Tensor& x, const Tensor& rois, const PsRoiPoolingAttrs& attrs) {
  return PoolBins(x, rois, GroupedLayout(x, attrs), [&]<typename T>(const Bin<T>& bin) {
    auto pixels = [&](int axis) {
      const auto [start, length] = RoundedSpan<T>(bin, axis, attrs.spatial_scale, 0);
      const T size = length / attrs.pooled_size[axis];
      return bin.Clamped(axis, std::floor(bin.index[axis] * size + start),
                         std::ceil((bin.index[axis] + 1) * size + start));
    };
    const kernels::Interval rows = pixels(0), columns = pixels(1);
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (int64_t column = columns.begin; column < columns.end; ++column) bin.Add(row, column, 1);
    }
    bin.DivideBy(rows.size() * columns.size());
  });
}

// `shifts` are the (y, x) by which the bin moves, as shares of its region.
template <typename T>
void PoolShiftedBin(const Bin<T>& bin, const std::array<T, 2>& shifts,
                    const DeformablePsRoiPoolingAttrs& attrs) {
  auto sample = [&](int axis, int64_t i) {
    const auto [start, length] = RoundedSpan<T>(bin, axis, attrs.spatial_scale, 0.5);
    const T size = length / attrs.pooled_size[axis];
    return bin.index[axis] * size + start + shifts[axis] * length +
           i * (size / attrs.sample_per_part);
  };
  int64_t count = 0;
  for (int64_t i = 0; i < attrs.sample_per_part; ++i) {
    for (int64_t j = 0; j < attrs.sample_per_part; ++j) {
      count += bin.AddSample(sample(0, i), sample(1, j), 0.5);
    }
  }
  bin.DivideBy(count);
}

Tensor DeformablePsRoiPooling(const Tensor& x, const Tensor& rois,
                              const std::optional<Tensor>& parts,
                              const DeformablePsRoiPoolingAttrs& attrs) {
  Require(parts.has_value() != attrs.no_trans, "there must be offsets, unless no_trans is set");
  const int64_t side = parts ? attrs.part_size : 1, classes = parts ? parts->size(1) / 2 : 1;
  const Shape shape = {rois.size(0), 2 * classes, side, side};
  const Tensor offsets = parts.value_or(Tensor::Zeros(kFloat64, shape)).As(kFloat64);
  ExpectShape(offsets, shape, "the offsets");
  Require(classes > 0 && attrs.output_dim % classes == 0, "output_dim=", attrs.output_dim,
          " must be a multiple of the offsets' ", classes, " classes");
  return PoolBins(x, rois, GroupedLayout(x, attrs), [&]<typename T>(const Bin<T>& bin) {
    auto part = [&](int axis) {
      return static_cast<int64_t>(static_cast<T>(bin.index[axis]) / attrs.pooled_size[axis] * side);
    };
    const int64_t per_class = attrs.output_dim / classes;
    for (int64_t id = 0; id < classes; ++id) {
      auto shift = [&](int axis) -> T {
        const int64_t plane = (bin.region * classes + id) * 2 + 1 - axis;
        return offsets.values<double>()[(plane * side + part(0)) * side + part(1)] *
               attrs.trans_std;
      };
      Bin<T> of_class = bin;
      of_class.channels = bin.channels.subspan(id * per_class, per_class);
      of_class.pixels += id * per_class;
      PoolShiftedBin(of_class, {shift(0), shift(1)}, attrs);
    }
  });
}

constexpr Reference kRegions[] = {
    {"ROIPooling", Bind<RoiPooling>, Agreement::kDiscrete},
    {"_contrib_DeformablePSROIPooling", Bind<DeformablePsRoiPooling>, Agreement::kSelected},
    {"_contrib_PSROIPooling", Bind<PsRoiPooling>, Agreement::kSelected},
    {"_contrib_ROIAlign", Bind<RoiAlign>, Agreement::kSelected},
    {"_contrib_RROIAlign", Bind<RotatedRoiAlign>, Agreement::kSelected},
};

}  // namespace

std::span<const Reference> RegionsReferences() { return kRegions; }

}  // namespace onnxferry::mxnet
