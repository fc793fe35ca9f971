#include "frontend/mxnet/attrs/resampling.h"

#include <cmath>

#include "onnx_emit/layers.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

void RequireImage(Value x, const std::string& what) {
  RequireRank(x, 4, what);
  for (const Size& size : x.sizes(2)) RequireAtLeast(size, 1, "the height and width of " + what);
}

// No interpolation, but a deconvolution of each channel with a stored weight.
Value UpSampleByWeight(Value x, Value weight, const UpSamplingAttrs& attrs) {
  RequireEqual(x.size(1), attrs.num_filter, "the data's channels");
  const WindowAxis axis = {.kernel = 2 * attrs.scale - attrs.scale % 2,
                           .stride = attrs.scale,
                           .pad_before = attrs.scale / 2,
                           .pad_after = attrs.scale / 2};
  RequireShape(weight, {attrs.num_filter, 1, axis.kernel, axis.kernel}, "the weight");
  RequireSameDType(x, weight);
  return ConvTranspose(x, weight, {}, {axis, axis}, attrs.num_filter);
}

// Enlarges `x` to the size of `first`, by a whole factor.
Value UpSampleLike(Value x, Value first) {
  RequireImage(x, "each input");
  RequireSameDType(x, first);
  RequireEqual(x.size(0), first.size(0), "the batch of each input");
  const Value y = RepeatPixels(x, first.size(2) / x.size(2));
  RequireEqual(y.sizes(2), first.sizes(2), "the size of each input once it is enlarged");
  return y;
}

Value UpSampling(Value x, std::span<const Value> others, const UpSamplingAttrs& attrs) {
  RequireImage(x, "the data");
  RequireFloat(x, "the data");
  if (attrs.bilinear) {
    Require(others.size() == 1, "sample_type=bilinear takes two inputs, the data and a weight");
    return UpSampleByWeight(x, others[0], attrs);
  }
  Values parts = {RepeatPixels(x, attrs.scale)};
  for (Value other : others) parts.push_back(UpSampleLike(other, parts[0]));
  if (!attrs.sums_inputs) return Concat(parts, 1);
  Value sum = parts[0];
  for (Value part : std::span(parts).subspan(1)) {
    RequireEqual(part.size(1), sum.size(1), "the channels of each input");
    sum = sum + part;
  }
  return sum;
}

// Multiplies in float32, and truncates.
Size Scaled(Builder& builder, const Size& size, float scale) {
  constexpr float kLargest = 1 << 15;  // MXNet holds the result in 16 bits.
  Require(scale < kLargest, "a scale must be less than ", kLargest, ", but is ", scale);
  if (scale == std::trunc(scale)) return size * static_cast<int64_t>(scale);
  return SizeFrom(Cast(Cast(builder.Scalar(size), kFloat32) * scale, kInt64));
}

Size ResizedSize(Value x, int64_t axis, const BilinearResizeAttrs& attrs) {
  using enum BilinearResizeAttrs::Mode;
  const Size size = x.size(axis);
  const std::optional<float> scale = axis == 2 ? attrs.scale_height : attrs.scale_width;
  switch (attrs.mode) {
    case kOddScale:
      return Scaled(x.builder(), size - size % 2, *scale) + size % 2;
    case kEvenDown:
      return size - size % 2;
    case kEvenUp:
      return size + size % 2;
    case kOddDown:
      return size - (size + 1) % 2;
    case kOddUp:
      return size + (size + 1) % 2;
    default:
      if (attrs.scale_height) return Scaled(x.builder(), size, *scale);
      return axis == 2 ? attrs.height : attrs.width;
  }
}

Value BilinearResize(Value x, std::optional<Value> like, const BilinearResizeAttrs& attrs) {
  attrs.RequireInputs(like.has_value());
  RequireImage(x, "the data");
  RequireFloat(x, "the data");
  if (like) RequireRank(*like, 4, "the second input");
  const Sizes sizes =
      like ? like->sizes(2) : Sizes{ResizedSize(x, 2, attrs), ResizedSize(x, 3, attrs)};
  for (const Size& size : sizes) RequireAtLeast(size, 1, "the height and width of the result");
  return ResizeLinear(x, sizes, attrs.align_corners);
}

Value Crop(Value x, std::optional<Value> like, const CropAttrs& attrs) {
  RequireImage(x, "the data");
  if (like) RequireRank(*like, 4, "the second input");
  for (const int64_t axis : {2, 3}) {
    const Size length = like ? like->size(axis) : attrs.h_w[axis - 2];
    RequireAtLeast(length, 1, "the height and width of the crop");
    RequireAtLeast(x.size(axis), length, "the size of the image under the crop");
    const Size begin = attrs.center_crop ? (x.size(axis) - length) / 2 : attrs.offset[axis - 2];
    RequireAtLeast(begin, 0, "the offset");
    RequireAtLeast(x.size(axis) - length, begin, "the room for the offset");
    x = Narrow(x, axis, begin, length);
  }
  return x;
}

constexpr Translator kResampling[] = {
    {"UpSampling", Bind<UpSampling>},
    {"_contrib_BilinearResize2D", Bind<BilinearResize>},
    {"Crop", Bind<Crop>},
};

}  // namespace

std::span<const Translator> ResamplingTranslators() { return kResampling; }

}  // namespace onnxferry::mxnet
