#include "onnx_emit/layers/regions.h"

namespace onnxferry {
namespace {

// ONNX Runtime has no kernel for the versions of these operators that came with opset 22.
bool HasKernel(std::string_view op, Value x) {
  return x.builder().opset() < 22 && Runs(x.builder(), op, x.dtype());
}

Sizes PooledShape(Value x, Value images, const Ints& bins) {
  return {images.size(0), x.size(1), bins[0], bins[1]};
}

}  // namespace

std::optional<Value> TryRoiAlign(Value x, Value images, Value corners, const Ints& bins,
                                 int64_t samples, bool half_pixel) {
  const bool has_modes = x.builder().opset() >= 16;
  if (!HasKernel("RoiAlign", x) || (half_pixel && !has_modes)) return std::nullopt;
  OnnxAttributes attributes = {
      {"output_height", bins[0]}, {"output_width", bins[1]}, {"sampling_ratio", samples}};
  if (has_modes && !half_pixel) {
    attributes.emplace_back("coordinate_transformation_mode", std::string("output_half_pixel"));
  }
  return Emit("RoiAlign", {x, corners, images}, attributes, PooledShape(x, images, bins));
}

std::optional<Value> TryMaxRoiPool(Value x, Value images, Value corners, const Ints& bins) {
  if (!HasKernel("MaxRoiPool", x)) return std::nullopt;
  const Value regions = Concat({Unsqueeze(Cast(images, x.dtype()), {1}), corners}, 1);
  return Emit("MaxRoiPool", {x, regions}, {{"pooled_shape", bins}}, PooledShape(x, images, bins));
}

}  // namespace onnxferry
