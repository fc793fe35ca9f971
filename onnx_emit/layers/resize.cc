#include "onnx_emit/graph.h"
#include "onnx_emit/layers.h"
#include "onnx_emit/layers/repeat.h"

namespace onnxferry {
namespace {

// `repeats` has one entry for each axis.
Value ResizeNearest(Value x, const Ints& repeats) {
  Sizes shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) shape.push_back(x.size(axis) * repeats[axis]);
  const Value scales = x.builder().Constant(Tensor::Vector(repeats).As(kFloat32));
  return Emit("Resize", {x, Value(), scales},
              {{"mode", "nearest"},
               {"coordinate_transformation_mode", "asymmetric"},
               {"nearest_mode", "floor"}},
              shape);
}

}  // namespace

Value RepeatAlong(Value x, int64_t axis, const Size& times) {
  axis = x.Axis(axis);
  if (times == 1) return x;
  const bool is_image = x.rank() == 4 && axis >= 2 && x.dtype() == kFloat32 &&
                        !x.builder().graph().symbols.MayBeZero(x.count());
  if (is_image && times.known() && times.number() > 1) {
    Ints repeats(x.rank(), 1);
    repeats[axis] = times.number();
    return ResizeNearest(x, repeats);
  }
  Sizes repeats(x.rank() + 1, 1);
  repeats[axis + 1] = times;
  Sizes shape = x.shape();
  shape[axis] = shape[axis] * times;
  return Reshape(Tile(Unsqueeze(x, {axis + 1}), repeats), shape);
}

Value RepeatPixels(Value x, const Size& times) {
  if (times == 1) return x;
  if (times.known() && Runs(x.builder(), "Resize", x.dtype())) {
    Ints repeats = {1, 1};
    repeats.resize(x.rank(), times.number());
    return ResizeNearest(x, repeats);
  }
  Sizes shape = x.sizes(0, 2);
  for (const Size& size : x.sizes(2)) shape.push_back(size * times);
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
