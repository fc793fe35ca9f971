#include "onnx_emit/layers.h"

namespace onnxferry {

Value RepeatPixels(Value x, const Size& times) {
  if (times == 1) return x;
  Sizes shape = x.sizes(0, 2);
  for (const Size& size : x.sizes(2)) shape.push_back(size * times);
  if (times.known() && Runs(x.builder(), "Resize", x.dtype())) {
    Floats scales = {1, 1};
    scales.resize(x.rank(), static_cast<float>(times.number()));
    return Emit("Resize", {x, Value(), x.builder().Constant(Tensor::Vector(scales))},
                {{"mode", "nearest"},
                 {"coordinate_transformation_mode", "asymmetric"},
                 {"nearest_mode", "floor"}},
                shape);
  }
  Ints new_axes;
  Sizes spread = x.sizes(0, 2);
  for (const Size& size : x.sizes(2)) {
    spread.insert(spread.end(), {size, times});
    new_axes.push_back(std::ssize(spread) - 1);
  }
  return Reshape(Expand(Unsqueeze(x, new_axes), spread), shape);
}

Value ResizeLinear(Value x, const Sizes& spatial_sizes, bool align_corners) {
  Sizes shape = x.sizes(0, 2);
  shape.insert(shape.end(), spatial_sizes.begin(), spatial_sizes.end());
  if (shape == x.shape()) return x;
  const std::string mapping = align_corners ? "align_corners" : "pytorch_half_pixel";
  return Emit("Resize", {x, Value(), Value(), x.builder().Vector(shape)},
              {{"mode", "linear"}, {"coordinate_transformation_mode", mapping}}, shape);
}

}  // namespace onnxferry
