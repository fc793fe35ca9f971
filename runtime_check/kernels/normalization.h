#pragma once

#include "core/tensor.h"

namespace onnxferry::kernels {

// These take floats, and keep the dtype of `x`; parameters may be of any dtype. Halves are computed
// in float32, so widen them first to round only once over several steps. Axes count from 0.

// x * scale + shift. The parameters span as many axes of `x`, from `axis` on, as `scale` has.
// `shift` may be undefined.
Tensor ScaleAndShift(const Tensor& x, int64_t axis, const Tensor& scale, const Tensor& shift);

// The variance is the population's.
struct Moments {
  Tensor mean;
  Tensor variance;
};

// (x - mean) / sqrt(variance + epsilon) * scale + shift, with vectors that lie along `axis`.
Tensor NormalizeChannels(const Tensor& x, int64_t axis, const Moments& moments, double epsilon,
                         const Tensor& scale, const Tensor& shift);

// The moments over every axis but `axis`, as float64 vectors.
Moments ChannelMoments(const Tensor& x, int64_t axis);

struct Standardized {
  Tensor values;    // (x - mean) / sqrt(variance + epsilon)
  Moments moments;  // In float64, shaped as `x` with ones for the axes that they cover.
};

// Standardises over the axes [first_axis, end_axis).
Standardized Standardize(const Tensor& x, int64_t first_axis, int64_t end_axis, double epsilon);

// Local response normalisation: x / (bias + scale * sum of squares) ^ power, where the sum runs
// along axis 1, from `before` channels below each element to `after` channels above it.
struct LocalResponse {
  int64_t before = 0;
  int64_t after = 0;
  double bias = 1;
  double scale = 1;
  double power = 1;
};
Tensor NormalizeLocalResponse(const Tensor& x, const LocalResponse& response);

}  // namespace onnxferry::kernels
