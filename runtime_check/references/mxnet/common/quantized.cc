#include "runtime_check/references/mxnet/common/quantized.h"

#include <algorithm>
#include <cmath>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/reduce.h"

namespace onnxferry::mxnet {

MinMax MinMax::Of(float min, float max) {
  return {Tensor::Full(kFloat32, {1}, min), Tensor::Full(kFloat32, {1}, max)};
}

MinMax MinMax::Of(const CalibrationAttrs& attrs) {
  Require(attrs.calibrated(), "the calibrated range is missing");
  return Of(*attrs.min_calib_range, *attrs.max_calib_range);
}

MinMax MinMax::Of(const Tensor& data) {
  const auto extreme = [&](kernels::Reduction which) {
    return kernels::Reduce(data, which, kernels::AllAxes(data.rank()), false).Item<float>();
  };
  return Of(extreme(kernels::Reduction::kMin), extreme(kernels::Reduction::kMax));
}

float MinMax::MaxAbs() const {
  return std::max(std::abs(min.Item<float>()), std::abs(max.Item<float>()));
}

float QuantizedRange(DType dtype) { return dtype == kInt8 ? 127.5F : 255.5F; }

float QuantizeScale(DType dtype, float max_abs) {
  return max_abs != 0 ? QuantizedRange(dtype) / max_abs : kInt32Range;
}

MinMax RangeForMultiplication(const MinMax& a, const MinMax& b, DType b_type) {
  const float level = a.MaxAbs() / 127 * (b.MaxAbs() / (b_type == kInt8 ? 127.0F : 255.0F));
  return MinMax::Around(level * kInt32Range);
}

Tensor Times(const Tensor& x, float factor) {
  if (factor == 1) return x.As(kFloat32);
  return kernels::Multiply(x.As(kFloat32), Tensor::Scalar(factor));
}

Tensor Reorder(const Tensor& x, float scale, DType dtype) {
  if (dtype == kFloat32) return Times(x, scale);
  const float least = Lowest(dtype);
  const float most = dtype == kInt32 ? std::nextafter(kInt32Range, 0.0F) : Highest(dtype);
  const float for_nan = dtype == kUint8 ? 0 : most;
  const auto round = [=](float v) {
    const float scaled = v * scale;
    const float within = std::isnan(scaled) ? for_nan : std::min(std::max(scaled, least), most);
    // A float this large has no fraction. Unlike nearbyint, the sum vectorises.
    const float large = std::copysign(0x1p23F, within);
    return std::abs(within) < 0x1p23F ? within + large - large : within;
  };
  return kernels::MapIn<float>(x.As(kFloat32), round).As(dtype);
}

}  // namespace onnxferry::mxnet
