// Preprocessing of images, which are [height, width, channels] with or without a batch in front.

#include "frontend/mxnet/attrs/image.h"

#include <numeric>

#include "onnx_emit/layers.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

using Filter = InterpolationAttrs::Filter;

constexpr int64_t kHeight = -3;
constexpr int64_t kWidth = -2;
constexpr int64_t kChannels = -1;

void RequireImages(Value x) {
  Require(x.rank() == 3 || x.rank() == 4, "the image must have rank 3, or 4 with a batch, but is ",
          ToString(x.type()));
}

Value AsFloat(Value x) { return IsFloat(x.dtype()) ? x : Cast(x, kFloat32); }

Value ToTensor(Value x) {
  RequireImages(x);
  return Cast(AsFloat(MoveAxis(x, x.rank() - 1, x.rank() - 3)) / 255, kFloat32);
}

// Unlike the others, this takes [channels, height, width].
Value Normalize(Value x, const ImageNormalizeAttrs& attrs) {
  RequireImages(x);
  const Value pixels = WidenHalf(AsFloat(x));
  const auto per_channel = [&](const std::vector<float>& numbers) {
    if (numbers.size() != 1) RequireEqual(x.size(-3), numbers.size(), "the number of channels");
    const Tensor column = Tensor::Of({std::ssize(numbers), 1, 1}, numbers);
    return x.builder().Constant(column.As(pixels.dtype()));
  };
  const Value centred = pixels - per_channel(attrs.mean);
  return Cast(centred / per_channel(attrs.deviation), x.dtype());
}

Value Crop(Value x, const ImageCropAttrs& attrs) {
  RequireImages(x);
  return Narrow(Narrow(x, kHeight, attrs.y, attrs.height), kWidth, attrs.x, attrs.width);
}

template <int64_t Axis>
Value Flip(Value x) {
  RequireRank(x, 3, "the image");
  return Slice(x, {{.axis = Axis, .step = -1}});
}

Value AdjustLighting(Value x, const LightingAttrs& attrs) {
  RequireRank(x, 3, "the image");
  if (x.size(kChannels) == 1) return x;
  RequireEqual(x.size(kChannels), 3, "the number of channels");
  std::vector<float> shifts;
  for (const auto& row : LightingAttrs::kComponents) {
    shifts.push_back(std::inner_product(attrs.alpha.begin(), attrs.alpha.end(), row, 0.0F));
  }
  const Value lit = Cast(x, kFloat32) + x.builder().Constant(Tensor::Vector(shifts));
  return Cast(x.dtype() == kUint8 ? Clip(lit, 0, 255) : lit, x.dtype());
}

// Resizing is OpenCV's. ONNX's Resize rounds both coordinates and pixels in other ways, so the taps
// are gathered and weighed one axis at a time.

// The distance between the result's pixels, in the source's. The two roundings decide ties.
Value Spacing(Value x, int64_t axis, const Size& size) {
  const auto real = [&](const Size& n) { return Cast(x.builder().Scalar(n), kFloat64); };
  return Emit("Reciprocal", {real(size) / real(x.size(axis))});
}

Value Positions(Value x, const Size& size) { return Cast(Iota(x.builder(), size), kFloat64); }

Value PixelsAt(Value x, int64_t axis, Value positions) {
  return Gather(x, Cast(Clip(positions, 0, x.size(axis) - 1), kInt64), axis);
}

Value ResizeNearest(Value x, int64_t axis, const Size& size) {
  return PixelsAt(x, axis, Floor(Positions(x, size) * Spacing(x, axis, size)));
}

// The weights of the pixels around a point that lies `t` past one of them.
Values FilterWeights(Value t, Filter filter) {
  if (filter == Filter::kLinear) return {1 - t, t};
  constexpr double kA = -0.75;
  const auto inner = [](Value d) { return ((kA + 2) * d - (kA + 3)) * d * d + 1; };
  const Value far = t + 1;
  const Value first = ((kA * far - 5 * kA) * far + 8 * kA) * far - 4 * kA;
  return {first, inner(t), inner(1 - t), 1 - first - inner(t) - inner(1 - t)};
}

// The terms whose sum is `x` resized along one axis. For integers, weights have 11 binary places.
Values WeightedTaps(Value x, int64_t axis, const Size& size, Filter filter) {
  Value centres = Cast((Positions(x, size) + 0.5) * Spacing(x, axis, size) - 0.5, kFloat32);
  if (filter == Filter::kLinear && axis == kWidth) centres = Clip(centres, 0, x.size(axis) - 1);
  const Value before = Floor(centres);
  const Values weights = FilterWeights(centres - before, filter);
  Values terms;
  int64_t offset = 1 - std::ssize(weights) / 2;
  for (Value weight : weights) {
    const Value taps = PixelsAt(x, axis, offset == 0 ? before : before + offset);
    const Value factor =
        IsFloat(x.dtype()) ? Cast(weight, x.dtype()) : Cast(Round(weight * 2048), kInt32);
    terms.push_back(Cast(taps, factor.dtype()) * AlongAxis(factor, x, x.Axis(axis)));
    ++offset;
  }
  return terms;
}

Value Sum(const Values& terms) {
  return std::accumulate(terms.begin() + 1, terms.end(), terms[0], std::plus<>());
}

// Fixed-point arithmetic, which drops the same bits at each step as OpenCV does.
Value ResizeBytes(Value x, const Size& height, const Size& width) {
  const Value rows = Sum(WeightedTaps(x, kWidth, width, Filter::kLinear)) / 16;
  const Values terms = WeightedTaps(rows, kHeight, height, Filter::kLinear);
  const Value quarters = terms[0] / 65536 + terms[1] / 65536;
  const Value rounded = Cast((quarters + 2) / 4, kUint8);

  // Halving an image of an unusual number of channels takes another path, which rounds to even.
  const Size& channels = x.size(kChannels);
  if (channels == 1 || channels == 3 || channels == 4) return rounded;
  const auto is = [&](const Size& a, const Size& b) { return x.builder().Scalar(a) == b; };
  const Value to_even = is(x.size(kHeight), height * 2) & is(x.size(kWidth), width * 2) &
                        !(is(channels, 1) | is(channels, 3) | is(channels, 4));
  return If(
      to_even, [&]() -> Values { return {Cast(Round(Cast(quarters, kFloat32) / 4), kUint8)}; },
      [&]() -> Values { return {rounded}; })[0];
}

Value ResizeTo(Value x, const Size& height, const Size& width, Filter filter) {
  RequireAtLeast(x.count(), 1, "the number of pixels");
  RequireAtLeast(height, 1, "the new height");
  RequireAtLeast(width, 1, "the new width");
  if (height == x.size(kHeight) && width == x.size(kWidth)) return x;
  if (filter == Filter::kNearest)
    return ResizeNearest(ResizeNearest(x, kHeight, height), kWidth, width);
  const bool bytes = x.dtype() == kUint8;
  Require(bytes || x.dtype() == kFloat32 || x.dtype() == kFloat64,
          "OpenCV interpolates only uint8, float32 and float64, not ", ToString(x.dtype()));
  if (filter != Filter::kLinear && (bytes || filter != Filter::kCubic)) {
    Refuse(
        "this interpolation of OpenCV's has no exact translation; set interp to 0 or 1, or "
        "resize the images before they reach the model");
  }
  if (bytes) return ResizeBytes(x, height, width);
  return Sum(WeightedTaps(Sum(WeightedTaps(x, kWidth, width, filter)), kHeight, height, filter));
}

Value Resize(Value x, const ImageResizeAttrs& attrs, const InterpolationAttrs& interpolation) {
  RequireImages(x);
  Size width = attrs.size.front();
  Size height = attrs.size.back();
  if (attrs.keep_ratio && attrs.size.size() == 1) {
    const Size shorter = Min(x.size(kHeight), x.size(kWidth));
    RequireAtLeast(shorter, 1, "the image's shorter side");
    width = width * x.size(kWidth) / shorter;
    height = height * x.size(kHeight) / shorter;
  }
  return ResizeTo(x, height, width, interpolation.filter);
}

Value CvResize(Value x, const CvResizeAttrs& attrs, const InterpolationAttrs& interpolation) {
  RequireRank(x, 3, "the image");
  return ResizeTo(x, attrs.h, attrs.w, interpolation.filter);
}

// One number for each channel, rounded and saturated to the image's type.
Value BorderColour(Value x, const BorderAttrs& attrs) {
  std::vector<double> numbers = attrs.values;
  if (numbers.empty()) numbers.assign(3, attrs.value);
  numbers.resize(4);
  Value colour = x.builder().Constant(Tensor::Vector(numbers));
  if (IsInteger(x.dtype())) colour = Round(colour);
  if (x.dtype() == kUint8) colour = Clip(colour, 0, 255);
  return Gather(Cast(colour, x.dtype()), Minimum(Iota(x.builder(), x.size(kChannels)), 3));
}

// A border may be wider than the image, which ONNX's Pad does not allow in every mode.
Value Extend(Value x, int64_t axis, int64_t before, int64_t after, const BorderAttrs& attrs) {
  if (before == 0 && after == 0) return x;
  const Size size = x.size(axis);
  RequireAtLeast(size, 1, "the size of the image");
  const Value position = Iota(x.builder(), size + before + after) - before;
  const auto mirrored = [&](const Size& period, const Size& mirror) {
    const Value phase = Mod(position, period);
    return Gather(x, Where(phase < size, phase, mirror - phase), axis);
  };
  using enum BorderAttrs::Type;
  if (attrs.type == kWrap) return Gather(x, Mod(position, size), axis);
  if (attrs.type == kSymmetric) return mirrored(size * 2, size * 2 - 1);
  if (attrs.type == kReflect) return mirrored(Max(size * 2 - 2, 1), size * 2 - 2);
  const Value nearest = PixelsAt(x, axis, position);
  if (attrs.type == kEdge) return nearest;
  const Value inside = AlongAxis((position >= 0) & (position < size), x, x.Axis(axis));
  return Where(inside, nearest, BorderColour(x, attrs));
}

Value MakeBorder(Value x, const BorderAttrs& attrs) {
  RequireRank(x, 3, "the image");
  return Extend(Extend(x, kHeight, attrs.top, attrs.bottom, attrs), kWidth, attrs.left, attrs.right,
                attrs);
}

constexpr Translator kImage[] = {
    {"_image_to_tensor", Bind<ToTensor>},
    {"_image_normalize", Bind<Normalize>},
    {"_image_crop", Bind<Crop>},
    {"_image_flip_left_right", Bind<Flip<kWidth>>},
    {"_image_flip_top_bottom", Bind<Flip<kHeight>>},
    {"_image_adjust_lighting", Bind<AdjustLighting>},
    {"_image_resize", Bind<Resize>},
    {"_cvimresize", Bind<CvResize>},
    {"_cvcopyMakeBorder", Bind<MakeBorder>},
};

}  // namespace

std::span<const Translator> ImageTranslators() { return kImage; }

}  // namespace onnxferry::mxnet
