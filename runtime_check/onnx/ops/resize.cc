#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/kernels/resampling.h"
#include "runtime_check/onnx/interpolation.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

// Scales and coordinates are float32, as in runtimes: their rounding picks the nearest element.
struct ResizedAxis {
  int64_t axis;
  int64_t input;
  int64_t output = 0;
  float scale = 1;
  float roi_start = 0;
  float roi_end = 1;

  bool IsUnchanged() const {
    return output == input && scale == 1 && roi_start == 0 && roi_end == 1;
  }
};

std::string Transformation(const OpCall& call) {
  return call.String("coordinate_transformation_mode", "half_pixel");
}

bool Crops(const OpCall& call) { return Transformation(call) == "tf_crop_and_resize"; }

template <typename T>
std::vector<T> ReadValues(const OpCall& call, size_t index, const char* name, size_t count) {
  std::vector<T> values = call.input(index).ToVector<T>();
  Require(values.size() == count, name, " has ", values.size(), " values, but needs ", count);
  return values;
}

int64_t WholeSize(float size) {
  Require(size >= 0 && size <= kMaxElements, "cannot resize an axis to ", size, " elements");
  return static_cast<int64_t>(size);
}

void ApplyScales(const OpCall& call, std::vector<ResizedAxis>& axes) {
  const Floats scales = ReadValues<float>(call, 2, "scales", axes.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    Require(scales[i] > 0, "a scale is ", scales[i], ", but must be positive");
    axes[i].scale = scales[i];
    axes[i].output = WholeSize(scales[i] * axes[i].input);
  }
}

void ApplySizes(const OpCall& call, std::vector<ResizedAxis>& axes) {
  const Ints sizes = ReadValues<int64_t>(call, 3, "sizes", axes.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    axes[i].output = sizes[i];
    if (sizes[i] != axes[i].input) axes[i].scale = static_cast<float>(sizes[i]) / axes[i].input;
  }
  const std::string policy = call.String("keep_aspect_ratio_policy", "stretch");
  if (policy == "stretch" || axes.empty()) return;
  Require(policy == "not_larger" || policy == "not_smaller", "unknown keep_aspect_ratio_policy \"",
          policy, "\"");
  const auto [least, most] = std::ranges::minmax(axes, {}, &ResizedAxis::scale);
  for (ResizedAxis& axis : axes) {
    axis.scale = policy == "not_larger" ? least.scale : most.scale;
    axis.output = WholeSize(std::round(axis.scale * axis.input));
  }
}

std::vector<ResizedAxis> ReadAxes(const OpCall& call) {
  const Tensor& x = call.input(0);
  std::vector<ResizedAxis> axes;
  for (int64_t axis : ResolveAxes(call.IntList("axes", kernels::AllAxes(x.rank())), x.rank())) {
    axes.push_back({axis, x.size(axis)});
  }
  if (Crops(call)) {
    const Floats roi = ReadValues<float>(call, 1, "roi", 2 * axes.size());
    for (size_t i = 0; i < axes.size(); ++i) {
      axes[i].roi_start = roi[i];
      axes[i].roi_end = roi[axes.size() + i];
    }
  }
  call.has(3) && call.input(3).count() > 0 ? ApplySizes(call, axes) : ApplyScales(call, axes);
  return axes;
}

float SourceCoordinate(const std::string& transformation, const ResizedAxis& axis, float x) {
  const float last_in = axis.input - 1;
  const float last_out = axis.output - 1;
  const float centred = (x + 0.5F) / axis.scale - 0.5F;
  if (transformation == "half_pixel") return centred;
  if (transformation == "asymmetric") return x / axis.scale;
  if (transformation == "align_corners") return last_out > 0 ? x * last_in / last_out : 0;
  if (transformation == "pytorch_half_pixel") return last_out > 0 ? centred : 0;
  if (transformation == "tf_half_pixel_for_nearest") return (x + 0.5F) / axis.scale;
  if (transformation == "half_pixel_symmetric") {
    return axis.input / 2.0F * (1 - axis.output / (axis.scale * axis.input)) + centred;
  }
  if (transformation == "tf_crop_and_resize") {
    if (last_out == 0) return 0.5F * (axis.roi_start + axis.roi_end) * last_in;
    return axis.roi_start * last_in + x * (axis.roi_end - axis.roi_start) * last_in / last_out;
  }
  Reject("unknown coordinate_transformation_mode \"", transformation, "\"");
}

// NaN becomes the lower bound.
float Clamp(float x, float least, float most) { return std::fmin(std::fmax(x, least), most); }

Tensor NearestIndices(const OpCall& call, const Floats& coordinates, int64_t size) {
  const std::string mode = call.String("nearest_mode", "round_prefer_floor");
  auto round = [&](double x) {
    if (mode == "floor") return std::floor(x);
    if (mode == "ceil") return std::ceil(x);
    if (mode == "round_prefer_floor") return std::ceil(x - 0.5);
    if (mode == "round_prefer_ceil") return std::floor(x + 0.5);
    Reject("unknown nearest_mode \"", mode, "\"");
  };
  Ints indices;
  for (float x : coordinates) indices.push_back(round(Clamp(x, 0, size - 1)));
  return Tensor::Vector(indices);
}

kernels::AxisTaps FilterTaps(const OpCall& call, const Floats& coordinates, const ResizedAxis& axis,
                             bool cubic) {
  const double a = call.Float("cubic_coeff_a", -0.75F);
  const bool exclude_outside = call.Flag("exclude_outside");
  // An antialiasing filter widens as the image shrinks.
  const double shrink = call.Flag("antialias") ? std::min(axis.scale, 1.0F) : 1;
  const double radius = (cubic ? 2 : 1) / shrink;
  kernels::CheckTapCount(axis.output, 2 * radius);
  kernels::AxisTaps taps;
  for (float coordinate : coordinates) {
    const double x = Clamp(coordinate, -1, axis.input);
    std::vector<kernels::Tap>& sources = taps.emplace_back();
    double total = 0;
    for (auto i = static_cast<int64_t>(std::floor(x - radius)) + 1; i < x + radius; ++i) {
      const int64_t index = std::clamp<int64_t>(i, 0, axis.input - 1);
      const double distance = (i - x) * shrink;
      const double weight = cubic ? CubicWeight(distance, a) : LinearWeight(distance);
      if (weight == 0 || (exclude_outside && index != i)) continue;
      sources.push_back({index, weight});
      total += weight;
    }
    for (kernels::Tap& tap : sources) tap.weight /= total;
  }
  return taps;
}

// Marks the places along the axis that sample the input itself, in a shape that broadcasts.
Tensor WithinInput(const Floats& coordinates, const ResizedAxis& axis, int64_t rank) {
  const float last = axis.input - 1;
  return kernels::MapIn<float>(Tensor::Vector(coordinates),
                               [last](float x) { return x >= 0 && x <= last; })
      .Reshaped(kernels::WithSize(Shape(rank, 1), axis.axis, axis.output));
}

Tensor Resize(const OpCall& call) {
  const Tensor& x = call.input(0);
  const std::string mode = call.String("mode", "nearest");
  Require(mode == "nearest" || mode == "linear" || mode == "cubic", "unknown mode \"", mode, "\"");
  std::vector<ResizedAxis> axes = ReadAxes(call);
  Shape shape = x.shape();
  for (const ResizedAxis& axis : axes) shape[axis.axis] = axis.output;
  if (NumElements(shape) == 0) return Tensor::Zeros(x.dtype(), shape);
  if (x.count() == 0) Reject("cannot resize ", ToString(x.type()), " to ", ToString(shape));

  // Inner axes are the slow ones, so they go first, while an enlarged image is still small.
  std::ranges::sort(axes, std::ranges::greater(), &ResizedAxis::axis);
  const std::string transformation = Transformation(call);
  Tensor y = mode == "nearest" ? x : kernels::Widened(x);
  Tensors masks;
  for (const ResizedAxis& axis : axes) {
    if (axis.IsUnchanged()) continue;
    kernels::CheckTapCount(axis.output, 1);
    Floats coordinates(axis.output);
    for (int64_t i = 0; i < axis.output; ++i) {
      coordinates[i] = SourceCoordinate(transformation, axis, i);
    }
    y = mode == "nearest"
            ? kernels::Gather(y, NearestIndices(call, coordinates, axis.input), axis.axis)
            : kernels::Resample(y, axis.axis, FilterTaps(call, coordinates, axis, mode == "cubic"));
    if (Crops(call)) masks.push_back(WithinInput(coordinates, axis, x.rank()));
  }
  for (const Tensor& mask : masks) {
    y = kernels::Where(mask, y, Tensor::Full(y.dtype(), {}, call.Float("extrapolation_value", 0)));
  }
  return y.As(x.dtype());
}

constexpr OnnxOp kOps[] = {{"Resize", Resize}};

}  // namespace

std::span<const OnnxOp> ResizeOps() { return kOps; }

}  // namespace onnxferry::ops
