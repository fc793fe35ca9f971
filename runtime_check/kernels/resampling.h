#pragma once

#include <vector>

#include "core/tensor.h"

namespace onnxferry::kernels {

// One source element's share in an element of the result.
struct Tap {
  int64_t index = 0;
  double weight = 1;
};
// The taps of each element along one axis of the result.
using AxisTaps = std::vector<std::vector<Tap>>;

// Taps take many times the memory of elements. Refuses, before they are listed, a number of them
// that is far past what any real filter needs.
void CheckTapCount(int64_t elements, double taps_per_element);

// Resizes `axis`: each element becomes the weighted sum of its taps. One call for each axis makes
// any separable filter: linear, cubic or an adaptive average. Keeps the dtype; halves are computed
// in float32, and integers are truncated.
Tensor Resample(const Tensor& x, int64_t axis, const AxisTaps& taps);

// The same, but each element becomes the largest of its taps, as in MaxPool. Weights are unused.
Tensor ResampleMax(const Tensor& x, int64_t axis, const AxisTaps& taps);

// Linear interpolation at these coordinates, which are clamped to an axis of `size` elements.
AxisTaps LinearTaps(const std::vector<double>& coordinates, int64_t size);

}  // namespace onnxferry::kernels
