#include <algorithm>
#include <utility>

#include "onnx_emit/folding.h"
#include "onnx_emit/graph.h"
#include "onnx_emit/layers.h"

namespace onnxferry {
namespace {

// ONNX Runtime merges a Pad of zeros into the pool that follows it, even through a Cast. That
// changes a maximum, and can make the pool's own pads too wide. It leaves a Pad of -0 alone.
Value KeepPadApart(Value x) {
  if (const Node* cast = ProducerIf(BeforeNeutralSteps(x), "Cast");
      cast && ProducerIf(BeforeNeutralSteps(cast->inputs[0]), "Pad")) {
    return Cast(KeepPadApart(cast->inputs[0]), x.dtype());
  }
  const Node* pad = ProducerIf(BeforeNeutralSteps(x), "Pad");
  if (!pad || pad->inputs.size() != 3) return x;
  const std::optional<Tensor> fill = pad->inputs[2].data();
  if (!fill || fill->Item<double>() != 0) return x;
  return Emit("Pad", {pad->inputs[0], pad->inputs[1], x.builder().Scalar(x.dtype(), -0.0)},
              pad->attributes, x.shape());
}

// Where a size is fixed, cuts the overhang down to what the last window reaches.
void TrimOverhang(Value x, Window& window) {
  for (int64_t i = 0; i < std::ssize(window); ++i) {
    WindowAxis& axis = window[i];
    const Size& size = x.size(i + 2);
    if (!size.known()) continue;
    const int64_t reach = (axis.Positions(size).number() - 1) * axis.stride + axis.kernel;
    axis.overhang = std::max<int64_t>(reach - axis.pad_before - size.number() - axis.pad_after, 0);
  }
}

bool HasPads(const Window& window) {
  return std::ranges::any_of(window,
                             [](auto& axis) { return axis.pad_before + axis.pad_after > 0; });
}

bool HasOverhang(const Window& window) {
  return std::ranges::any_of(window, [](auto& axis) { return axis.overhang > 0; });
}

// Runtimes reject or drop a window that misses the image.
bool AlwaysMeetsImage(const Window& window) {
  return std::ranges::all_of(window, &WindowAxis::AlwaysMeetsImage);
}

Window OverhangAsPadding(Window window) {
  for (WindowAxis& axis : window) axis.pad_after += std::exchange(axis.overhang, 0);
  return window;
}

// Moves the pads out of the window, and into the image.
Value TakePads(Value x, Window& window, double fill) {
  Sizes before = {0, 0};
  Sizes after = {0, 0};
  for (WindowAxis& axis : window) {
    before.emplace_back(std::exchange(axis.pad_before, 0));
    after.emplace_back(std::exchange(axis.pad_after, 0));
  }
  return Pad(x, before, after, fill);
}

// ONNX's ceil_mode is never used: runtimes and opsets differ on its last window and its divisor.
Value Pool(std::string_view op, Value x, Window window, double fill,
           OnnxAttributes attributes = {}) {
  const Sizes shape = WindowedShape(x, x.size(1), window);
  if (!AlwaysMeetsImage(window)) {
    window = OverhangAsPadding(window);
    x = TakePads(x, window, fill);
  }
  std::ranges::move(WindowAttributes(window), std::back_inserter(attributes));
  return Emit(op, {KeepPadApart(x)}, std::move(attributes), shape);
}

Value AverageOverKernel(Value x, const Window& window) {
  return Pool("AveragePool", x, window, 0, {{"count_include_pad", int64_t{1}}});
}

Value AverageOverImage(Value x, const Window& window) {
  if (AlwaysMeetsImage(window)) return Pool("AveragePool", x, window, 0);
  Sizes plane = x.shape();
  plane[0] = plane[1] = 1;
  const Value wide = WidenHalf(x);
  const Value share = AverageOverKernel(Full(x.builder(), wide.dtype(), plane, 1), window);
  return Cast(AverageOverKernel(wide, window) / Where(share > 0, share, 1), x.dtype());
}

Value GlobalPool(std::string_view op, Value x) {
  Sizes shape = x.sizes(0, 2);
  shape.resize(x.rank(), 1);
  return Emit(op, {x}, {}, shape);
}

// Gathers each bin's elements along a new axis, which is as long as a bin can be.
Value AverageBins(Value x, int64_t axis, int64_t bins) {
  Builder& builder = x.builder();
  const Size size = x.size(axis);
  const Value bin = Unsqueeze(Iota(builder, bins), {1});
  const Value begin = bin * size / bins;
  const Value end = ((bin + 1) * size + (bins - 1)) / bins;
  const Value taps = begin + Iota(builder, CeilDiv(size, bins) + 1);
  const Value inside = Unsqueeze(taps < end, AxisRange(2, x.rank() - axis + 1));
  const Value terms = Where(inside, Gather(x, Minimum(taps, end - 1), axis), 0);
  const Value counts = Cast(Squeeze(end - begin, {1}), x.dtype());
  return ReduceSum(terms, {axis + 1}) / AlongAxis(counts, x, axis);
}

}  // namespace

Value MaxPool(Value x, Window window) {
  TrimOverhang(x, window);
  return Pool("MaxPool", x, window, Lowest(x.dtype()));
}

Value AveragePool(Value x, Window window, Divisor divisor) {
  TrimOverhang(x, window);
  if (divisor == Divisor::kKernel) return AverageOverKernel(x, window);
  if (divisor == Divisor::kPaddedImage && HasPads(window)) {
    if (!HasOverhang(window)) return AverageOverKernel(x, window);
    x = TakePads(x, window, 0);
  }
  return AverageOverImage(x, window);
}

Value SumPool(Value x, const Window& window) {
  double taps = 1;
  for (const WindowAxis& axis : window) taps *= axis.kernel;
  return Cast(AveragePool(WidenHalf(x), window, Divisor::kKernel) * taps, x.dtype());
}

Value GlobalMaxPool(Value x) {
  if (Runs(x.builder(), "GlobalMaxPool", x.dtype())) return GlobalPool("GlobalMaxPool", x);
  // A pool passes over NaN.
  const double lowest = Lowest(x.dtype());
  return ReduceMax(Where(x > lowest, x, lowest), AxisRange(2, x.rank()), /*keepdims=*/true);
}

Value GlobalAveragePool(Value x) {
  if (Runs(x.builder(), "GlobalAveragePool", x.dtype())) return GlobalPool("GlobalAveragePool", x);
  return ReduceMean(x, AxisRange(2, x.rank()), /*keepdims=*/true);
}

Value AdaptiveAveragePool(Value x, const Ints& spatial_sizes) {
  if (std::ranges::max(spatial_sizes) == 1) return GlobalAveragePool(x);
  Window tiling;
  for (int64_t axis = 2; axis < x.rank(); ++axis) {
    const int64_t bins = spatial_sizes[axis - 2];
    if (!x.size(axis).known() || x.size(axis).number() % bins != 0) break;
    const int64_t length = x.size(axis).number() / bins;
    tiling.push_back({.kernel = length, .stride = length});
  }
  if (tiling.size() == spatial_sizes.size() && Runs(x.builder(), "AveragePool", x.dtype())) {
    return AveragePool(x, tiling, Divisor::kImage);
  }
  Value y = WidenHalf(x);
  for (int64_t axis = 2; axis < x.rank(); ++axis) y = AverageBins(y, axis, spatial_sizes[axis - 2]);
  return Cast(y, x.dtype());
}

}  // namespace onnxferry
