// Preprocessing of images, which are [height, width, channels] with or without a batch in front.

#include "frontend/mxnet/attrs/image.h"

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/resampling.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

using Filter = InterpolationAttrs::Filter;

// The axis of the height, which those of the width and the channels follow.
int64_t FirstImageAxis(const Tensor& x) {
  Require(x.rank() == 3 || x.rank() == 4, "an image must have rank 3 or 4, not ", x.rank());
  return x.rank() - 3;
}

Tensor ToTensor(const Tensor& x) {
  const Tensor planes = kernels::MoveAxis(x, x.rank() - 1, FirstImageAxis(x));
  const DType lane = IsFloat(x.dtype()) ? x.dtype() : kFloat32;
  return kernels::Divide(planes.As(lane), Tensor::Full(lane, {}, 255)).As(kFloat32);
}

Tensor Normalize(const Tensor& x, const ImageNormalizeAttrs& attrs) {
  const int64_t channels = x.size(FirstImageAxis(x));
  const DType lane = x.dtype() == kFloat64 ? kFloat64 : kFloat32;
  const auto planes = [&](const std::vector<float>& numbers) {
    return kernels::Expand(Tensor::Vector(numbers), {channels}).Reshaped({channels, 1, 1}).As(lane);
  };
  return kernels::Divide(kernels::Subtract(x.As(lane), planes(attrs.mean)), planes(attrs.deviation))
      .As(x.dtype());
}

Tensor Crop(const Tensor& x, const ImageCropAttrs& attrs) {
  const int64_t axis = FirstImageAxis(x);
  const Tensor rows = kernels::SliceAxis(x, axis, {attrs.y, attrs.height});
  return kernels::SliceAxis(rows, axis + 1, {attrs.x, attrs.width});
}

// MXNet 1.x leaves the middle line of an odd size unwritten, unless it happens to work in place.
template <int Axis>
Tensor Flip(const Tensor& x) {
  return kernels::Reverse(x, FirstImageAxis(x) + Axis);
}

Tensor AdjustLighting(const Tensor& x, const LightingAttrs& attrs) {
  if (x.size(2) == 1) return x;
  const std::vector<float>& alpha = attrs.alpha;
  std::vector<float> pca;
  for (const auto& row : LightingAttrs::kComponents) {
    pca.push_back(row[0] * alpha[0] + row[1] * alpha[1] + row[2] * alpha[2]);
  }
  const bool saturates = x.dtype() == kUint8;
  const auto add = [saturates](float pixel, float shift) {
    return saturates ? std::clamp(pixel + shift, 0.0F, 255.0F) : pixel + shift;
  };
  return kernels::ZipIn<float>(x.As(kFloat32), Tensor::Vector(pca), add).As(x.dtype());
}

// The rest follows OpenCV.

double Scale(int64_t from, int64_t to) { return 1 / (static_cast<double>(to) / from); }

Tensor Nearest(const Tensor& x, int64_t axis, int64_t size) {
  const double scale = Scale(x.size(axis), size);
  Tensor sources = kernels::Iota(size);
  for (int64_t& source : sources.mutable_values<int64_t>()) {
    source = std::min<int64_t>(std::floor(source * scale), x.size(axis) - 1);
  }
  return kernels::Gather(x, sources, axis);
}

std::vector<float> CubicWeights(float x) {
  constexpr float kA = -0.75;
  const float w0 = ((kA * (x + 1) - 5 * kA) * (x + 1) + 8 * kA) * (x + 1) - 4 * kA;
  const float w1 = ((kA + 2) * x - (kA + 3)) * x * x + 1;
  const float w2 = ((kA + 2) * (1 - x) - (kA + 3)) * (1 - x) * (1 - x) + 1;
  return {w0, w1, w2, 1 - w0 - w1 - w2};
}

kernels::AxisTaps Taps(int64_t from, int64_t to, Filter filter, bool horizontal) {
  kernels::AxisTaps taps(to);
  for (int64_t i = 0; i < to; ++i) {
    const auto centre = static_cast<float>((i + 0.5) * Scale(from, to) - 0.5);
    auto source = static_cast<int64_t>(std::floor(centre));
    float share = centre - source;
    std::vector<float> weights;
    if (filter == Filter::kCubic) {
      weights = CubicWeights(share);
      --source;
    } else {
      if (horizontal && (source < 0 || source >= from - 1)) share = 0;
      weights = {1 - share, share};
    }
    for (float weight : weights) {
      taps[i].push_back({std::clamp<int64_t>(source++, 0, from - 1), weight});
    }
  }
  return taps;
}

Tensor LinearOnBytes(const Tensor& x, const kernels::AxisTaps& rows,
                     const kernels::AxisTaps& columns, const Shape& shape) {
  const int64_t height = x.size(-3);
  const int64_t width = x.size(-2);
  const int64_t channels = x.size(-1);
  // Halving is done as an average of areas, whose scalar loop rounds ties to even.
  const bool ties_to_even = height == 2 * std::ssize(rows) && width == 2 * std::ssize(columns) &&
                            (channels == 2 || channels > 4);
  const auto fixed = [](const kernels::Tap& tap) { return std::lrint(tap.weight * 2048); };
  const std::span<const uint8_t> pixels = x.values<uint8_t>();
  Tensor result = Tensor::Uninitialized(kUint8, shape);
  auto out = result.mutable_values<uint8_t>().begin();
  const auto interpolate = [&](int64_t origin, const auto& down, const auto& across) {
    int64_t quarters = 0;
    for (const kernels::Tap& row : down) {
      int64_t line = 0;
      for (const kernels::Tap& column : across) {
        line += pixels[origin + (row.index * width + column.index) * channels] * fixed(column);
      }
      quarters += (fixed(row) * (line >> 4)) >> 16;
    }
    return ties_to_even ? std::lrint(quarters * 0.25) : (quarters + 2) >> 2;
  };
  for (int64_t image = 0; image < x.count(); image += height * width * channels) {
    for (const auto& down : rows) {
      for (const auto& across : columns) {
        for (int64_t c = 0; c < channels; ++c) *out++ = interpolate(image + c, down, across);
      }
    }
  }
  return result;
}

Tensor ResizeImages(const Tensor& x, int64_t height, int64_t width, Filter filter) {
  const int64_t axis = FirstImageAxis(x);
  Require(x.count() > 0 && height > 0 && width > 0, "an image must not be empty");
  Shape shape = x.shape();
  shape[axis] = height;
  shape[axis + 1] = width;
  if (shape == x.shape()) return x;
  for (int64_t size : {height, width}) kernels::CheckTapCount(size, 4);
  if (filter == Filter::kNearest) return Nearest(Nearest(x, axis + 1, width), axis, height);
  if (filter != Filter::kLinear && !(filter == Filter::kCubic && IsFloat(x.dtype()))) {
    Refuse("this interpolation of OpenCV's has no reference implementation");
  }
  const kernels::AxisTaps rows = Taps(x.size(axis), height, filter, /*horizontal=*/false);
  const kernels::AxisTaps columns = Taps(x.size(axis + 1), width, filter, /*horizontal=*/true);
  if (!IsFloat(x.dtype())) return LinearOnBytes(x, rows, columns, shape);
  return kernels::Resample(kernels::Resample(x, axis + 1, columns), axis, rows);
}

Tensor Resize(const Tensor& x, const ImageResizeAttrs& attrs, const InterpolationAttrs& how) {
  if (attrs.size.size() == 2) return ResizeImages(x, attrs.size[1], attrs.size[0], how.filter);
  const int64_t side = attrs.size[0];
  if (!attrs.keep_ratio) return ResizeImages(x, side, side, how.filter);
  Require(x.count() > 0, "an image must not be empty");
  const int64_t height = x.size(-3);
  const int64_t width = x.size(-2);
  return height > width
             ? ResizeImages(x, NumElements(Shape{height, side}) / width, side, how.filter)
             : ResizeImages(x, side, NumElements(Shape{width, side}) / height, how.filter);
}

Tensor CvResize(const Tensor& x, const CvResizeAttrs& attrs, const InterpolationAttrs& how) {
  return ResizeImages(x, attrs.h, attrs.w, how.filter);
}

Tensor MakeBorder(const Tensor& x, const BorderAttrs& attrs) {
  using enum kernels::PadMode;
  constexpr kernels::PadMode kModes[] = {kConstant, kEdge, kSymmetric, kWrap, kReflect};
  Require(x.count() > 0, "an image must not be empty");
  Tensors planes;
  for (int64_t c = 0; c < x.size(2); ++c) {
    // With more than four channels, OpenCV demands that all its four numbers are the same.
    const size_t entry = std::min<size_t>(c, 3);
    double fill = entry < 3 ? attrs.value : 0;
    if (!attrs.values.empty()) fill = entry < attrs.values.size() ? attrs.values[entry] : 0;
    if (!IsFloat(x.dtype())) fill = std::nearbyint(fill);
    if (x.dtype() == kUint8) fill = std::clamp(fill, 0.0, 255.0);
    planes.push_back(kernels::Pad(kernels::Pick(x, 2, c), {attrs.top, attrs.left},
                                  {attrs.bottom, attrs.right}, kModes[static_cast<int>(attrs.type)],
                                  Tensor::Full(x.dtype(), {}, fill)));
  }
  return kernels::Stack(planes, 2);
}

using enum Agreement;

Agreement OfResize(const SourceGraph& graph, const SourceNode& node) {
  return ReadAttrs<InterpolationAttrs>(graph, node).filter == Filter::kNearest ? kExact : kSummed;
}

constexpr Reference kImage[] = {
    {"_image_to_tensor", Bind<ToTensor>, kRounded},
    {"_image_normalize", Bind<Normalize>, kRounded},
    {"_image_crop", Bind<Crop>, kExact},
    {"_image_flip_left_right", Bind<Flip<1>>, kExact},
    {"_image_flip_top_bottom", Bind<Flip<0>>, kExact},
    {"_image_adjust_lighting", Bind<AdjustLighting>, kRounded},
    {"_image_resize", Bind<Resize>, kSummed, OfResize},
    {"_cvimresize", Bind<CvResize>, kSummed, OfResize},
    {"_cvcopyMakeBorder", Bind<MakeBorder>, kExact},
};

}  // namespace

std::span<const Reference> ImageReferences() { return kImage; }

}  // namespace onnxferry::mxnet
