#include "onnx_emit/layers.h"

namespace onnxferry {
namespace {

constexpr int kLayerNormalizationSince = 17;

// Applies `affine` to the widened `values`, and gives the result the dtype of `x`.
Value ScaledAndShifted(Value values, const ScaleAndShift& affine, Value x, int64_t axis) {
  const auto along = [&](Value vector) { return AlongAxis(Cast(vector, values.dtype()), x, axis); };
  return Cast(values * along(affine.scale) + along(affine.shift), x.dtype());
}

}  // namespace

Value WidenHalf(Value x) {
  return x.dtype() == kFloat16 || x.dtype() == kBFloat16 ? Cast(x, kFloat32) : x;
}

Value AlongAxis(Value vector, Value x, int64_t axis) {
  const int64_t rank = x.rank() - x.Axis(axis);
  return rank == 1 ? vector : Unsqueeze(vector, AxisRange(1, rank));
}

Standardized Standardize(Value x, const Ints& axes, double epsilon) {
  x = WidenHalf(x);
  const Value mean = ReduceMean(x, axes, /*keepdims=*/true);
  const Value centred = x - mean;
  const Value deviation = Sqrt(ReduceMean(centred * centred, axes, /*keepdims=*/true) + epsilon);
  return {.values = centred / deviation, .mean = mean, .deviation = deviation};
}

Value BatchNormalization(Value x, int64_t axis, Value mean, Value variance, double epsilon,
                         const ScaleAndShift& affine) {
  const Value wide = WidenHalf(x);
  const auto typed = [&](Value vector) { return Cast(vector, wide.dtype()); };
  // ONNX holds epsilon in float32, which a float64 result would show.
  if (x.Axis(axis) == 1 && wide.dtype() == kFloat32) {
    const Values inputs = {wide, typed(affine.scale), typed(affine.shift), typed(mean),
                           typed(variance)};
    return Cast(
        Emit("BatchNormalization", inputs, {{"epsilon", static_cast<float>(epsilon)}}, x.shape()),
        x.dtype());
  }
  const Value scale = typed(affine.scale) / Sqrt(typed(variance) + epsilon);
  return ScaledAndShifted(wide - AlongAxis(typed(mean), x, axis), {scale, affine.shift}, x, axis);
}

Value LayerNormalization(Value x, int64_t axis, float epsilon, const ScaleAndShift& affine) {
  axis = x.Axis(axis);
  // ONNX's operator covers all axes from `axis` on, and takes its statistics in float32.
  if (axis == x.rank() - 1 && x.dtype() != kFloat64 &&
      x.builder().opset() >= kLayerNormalizationSince) {
    return Emit("LayerNormalization",
                {x, Cast(affine.scale, x.dtype()), Cast(affine.shift, x.dtype())},
                {{"epsilon", epsilon}}, x.shape());
  }
  return ScaledAndShifted(Standardize(x, {axis}, epsilon).values, affine, x, axis);
}

Value InstanceNormalization(Value x, float epsilon, const ScaleAndShift& affine) {
  if (Runs(x.builder(), "InstanceNormalization", x.dtype())) {
    return Emit("InstanceNormalization",
                {x, Cast(affine.scale, x.dtype()), Cast(affine.shift, x.dtype())},
                {{"epsilon", epsilon}}, x.shape());
  }
  return ScaledAndShifted(Standardize(x, AxisRange(2, x.rank()), epsilon).values, affine, x, 1);
}

Value LocalResponseNormalization(Value x, int64_t size, float alpha, float beta, float bias) {
  // ONNX Runtime rejects any other alpha or beta.
  if (alpha > 0 && beta > 0) {
    return Emit("LRN", {x}, {{"size", size}, {"alpha", alpha}, {"beta", beta}, {"bias", bias}},
                x.shape());
  }
  Window window(x.rank() - 1);
  window[0] = {.kernel = size, .pad_before = size / 2, .pad_after = size / 2};
  const Value wide = WidenHalf(x);
  const Value mean =
      Squeeze(AveragePool(Unsqueeze(wide * wide, {1}), window, Divisor::kKernel), {1});
  return Cast(wide * Pow(mean * alpha + bias, -beta), x.dtype());
}

}  // namespace onnxferry
