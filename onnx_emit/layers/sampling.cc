#include "onnx_emit/layers/sampling.h"

namespace onnxferry {
namespace {

Value GridSample(Value x, Value grid, OnnxAttributes attributes) {
  x.builder().RequireOpset(16, "GridSample");
  return Emit("GridSample", {x, grid}, std::move(attributes),
              Sizes{x.size(0), x.size(1), grid.size(1), grid.size(2)});
}

}  // namespace

Value SampleGrid(Value x, Value grid) { return GridSample(x, grid, {{"align_corners", 1}}); }

Value SamplePixels(Value x, Value ys, Value xs, Surround surround) {
  // Between the image's edges, since the centres coincide where an axis has one pixel.
  auto normalised = [&](Value at, int64_t axis) { return (at * 2 + 1) / x.size(axis) - 1; };
  const std::string padding = surround == Surround::kEdge ? "border" : "zeros";
  return GridSample(x, Stack({normalised(xs, 3), normalised(ys, 2)}, 3),
                    {{"padding_mode", padding}});
}

}  // namespace onnxferry
