#include "frontend/mxnet/attrs/resampling.h"

#include <cmath>

#include "runtime_check/kernels/convolution.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/resampling.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensor Nearest(const Tensor& x, int64_t scale) {
  const int64_t height = x.size(2);
  const int64_t width = x.size(3);
  const int64_t rows = x.size(0) * x.size(1) * height;
  return kernels::Expand(x.Reshaped({rows, 1, width, 1}), {rows, scale, width, scale})
      .Reshaped({x.size(0), x.size(1), height * scale, width * scale});
}

Tensor Deconvolved(const Tensor& x, const Tensor& weight, const UpSamplingAttrs& attrs) {
  kernels::Window window;
  for (const int64_t axis : {2, 3}) {
    window.push_back({.kernel = 2 * attrs.scale - attrs.scale % 2,
                      .stride = attrs.scale,
                      .pad_before = static_cast<int64_t>(std::ceil((attrs.scale - 1) / 2.0)),
                      .output = x.size(axis) * attrs.scale});
  }
  return kernels::ConvolveTransposed(x, weight, {}, window, attrs.num_filter);
}

Tensor UpSampling(const Tensor& x, std::span<const Tensor> others, const UpSamplingAttrs& attrs) {
  if (attrs.bilinear) {
    Require(others.size() == 1, "sample_type=bilinear needs a weight");
    return Deconvolved(x, others[0], attrs);
  }
  Tensors parts = {Nearest(x, attrs.scale)};
  for (const Tensor& other : others) {
    Require(other.size(2) > 0, "an input has no rows");
    const Tensor part = Nearest(other, parts[0].size(2) / other.size(2));
    if (attrs.sums_inputs) {
      parts[0] = kernels::Add(parts[0], part);
    } else {
      parts.push_back(part);
    }
  }
  return parts.size() == 1 ? parts[0] : kernels::Concat(parts, 1);
}

Agreement UpSamplingAgreement(const SourceGraph& graph, const SourceNode& node) {
  const auto attrs = ReadAttrs<UpSamplingAttrs>(graph, node);
  return attrs.bilinear || attrs.sums_inputs ? kSummed : kExact;
}

int64_t NewSize(int64_t size, int64_t given, std::optional<float> scale,
                const BilinearResizeAttrs& attrs) {
  using enum BilinearResizeAttrs::Mode;
  const auto scaled = [&](int64_t n) {
    return Tensor::Scalar(*scale * static_cast<float>(n)).Item<int64_t>();
  };
  const bool even = size % 2 == 0;
  switch (attrs.mode) {
    case kOddScale:
      return even ? scaled(size) : scaled(size - 1) + 1;
    case kEvenDown:
      return even ? size : size - 1;
    case kEvenUp:
      return even ? size : size + 1;
    case kOddDown:
      return even ? size - 1 : size;
    case kOddUp:
      return even ? size + 1 : size;
    default:
      return attrs.scale_height ? scaled(size) : given;
  }
}

Tensor Interpolated(const Tensor& x, int64_t axis, int64_t count, bool align_corners) {
  const int64_t size = x.size(axis);
  Require(count >= 1 && count <= std::numeric_limits<std::int16_t>::max(),
          "cannot resize an axis to ", count, " elements");
  if (count == size) return x;
  std::vector<double> sources(count);
  for (int64_t i = 0; count > 1 && i < count; ++i) {
    sources[i] = align_corners ? static_cast<double>(i * (size - 1)) / (count - 1)
                               : (i + 0.5) * size / count - 0.5;
  }
  return kernels::Resample(x, axis, kernels::LinearTaps(sources, size));
}

Tensor BilinearResize(const Tensor& x, const std::optional<Tensor>& like,
                      const BilinearResizeAttrs& attrs) {
  attrs.RequireInputs(like.has_value());
  const int64_t height =
      like ? like->size(2) : NewSize(x.size(2), attrs.height, attrs.scale_height, attrs);
  const int64_t width =
      like ? like->size(3) : NewSize(x.size(3), attrs.width, attrs.scale_width, attrs);
  const Tensor resized_rows = Interpolated(kernels::Widened(x), 3, width, attrs.align_corners);
  return Interpolated(resized_rows, 2, height, attrs.align_corners).As(x.dtype());
}

Tensor Crop(const Tensor& x, const std::optional<Tensor>& like, const CropAttrs& attrs) {
  const int64_t height = like ? like->size(2) : attrs.h_w[0];
  const int64_t width = like ? like->size(3) : attrs.h_w[1];
  const int64_t top = attrs.center_crop ? (x.size(2) - height) / 2 : attrs.offset[0];
  const int64_t left = attrs.center_crop ? (x.size(3) - width) / 2 : attrs.offset[1];
  return kernels::Slice(x, {{0, x.size(0)}, {0, x.size(1)}, {top, height}, {left, width}});
}

constexpr Reference kResampling[] = {
    {"UpSampling", Bind<UpSampling>, kSummed, UpSamplingAgreement},
    {"_contrib_BilinearResize2D", Bind<BilinearResize>, kSummed},
    {"Crop", Bind<Crop>, kExact},
};

}  // namespace

std::span<const Reference> ResamplingReferences() { return kResampling; }

}  // namespace onnxferry::mxnet
