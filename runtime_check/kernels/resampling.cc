#include "runtime_check/kernels/resampling.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/parallel.h"

namespace onnxferry::kernels {
namespace {

template <typename T>
struct WeightedSum {
  static T Add(T total, T value, T weight) { return total + weight * value; }
};

template <typename T>
struct Largest {
  static T Add(T best, T value, T /*weight*/) { return value > best ? value : best; }
};

// Resamples one [size, inner] block.
template <typename Combine, typename T>
void ResampleBlock(const T* x, int64_t inner, const AxisTaps& taps, T start, T* y) {
  for (const std::vector<Tap>& sources : taps) {
    if (inner == 1) {
      T total = start;
      for (const Tap& tap : sources) total = Combine::Add(total, x[tap.index], tap.weight);
      *y++ = total;
      continue;
    }
    std::fill_n(y, inner, start);
    for (const Tap& tap : sources) {
      const T* from = x + tap.index * inner;
      const T weight = tap.weight;
#pragma omp simd
      for (int64_t i = 0; i < inner; ++i) y[i] = Combine::Add(y[i], from[i], weight);
    }
    y += inner;
  }
}

// Each element combines `start` with its taps.
template <template <typename> typename Combine>
Tensor ResampleBy(const Tensor& x, int64_t axis, const AxisTaps& taps, double start) {
  const AxisSplit blocks = SplitAt(x.shape(), axis);
  int64_t tap_count = 0;
  for (const std::vector<Tap>& sources : taps) {
    tap_count += std::ssize(sources);
    for (const Tap& tap : sources) {
      Require(tap.index >= 0 && tap.index < blocks.size, "element ", tap.index,
              " is outside an axis of size ", blocks.size);
    }
  }
  const Shape shape = WithSize(x.shape(), axis, std::ssize(taps));
  return InFloatLane(x, [&]<typename T>(const T* from) {
    Tensor y = Tensor::Uninitialized(DTypeOf<T>(), shape);
    if (y.count() == 0) return y;
    T* to = y.mutable_values<T>().data();
    ParallelFor(blocks.outer, tap_count * blocks.inner, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        ResampleBlock<Combine<T>, T>(from + i * blocks.size * blocks.inner, blocks.inner, taps,
                                     start, to + i * shape[axis] * blocks.inner);
      }
    });
    return y;
  });
}

}  // namespace

void CheckTapCount(int64_t elements, double taps_per_element) {
  constexpr int64_t kMostTaps = 1 << 26;
  if (elements * std::max(taps_per_element, 1.0) <= kMostTaps) return;
  Reject(elements, " windows of ", taps_per_element,
         " elements along one axis are past the limit of ", kMostTaps,
         " in all; use a smaller input");
}

Tensor Resample(const Tensor& x, int64_t axis, const AxisTaps& taps) {
  return ResampleBy<WeightedSum>(x, axis, taps, 0);
}

Tensor ResampleMax(const Tensor& x, int64_t axis, const AxisTaps& taps) {
  return ResampleBy<Largest>(x, axis, taps, Lowest(x.dtype()));
}

AxisTaps LinearTaps(const std::vector<double>& coordinates, int64_t size) {
  Require(size > 0 || coordinates.empty(), "cannot interpolate along an empty axis");
  AxisTaps taps;
  for (double coordinate : coordinates) {
    const double place = std::fmin(std::fmax(coordinate, 0), static_cast<double>(size - 1));
    const auto below = static_cast<int64_t>(place);
    const double fraction = place - static_cast<double>(below);
    taps.push_back({{below, 1 - fraction}});
    if (fraction > 0) taps.back().push_back({below + 1, fraction});
  }
  return taps;
}

}  // namespace onnxferry::kernels
