#include "frontend/mxnet/attrs/pooling.h"

#include <cmath>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/pooling.h"
#include "runtime_check/kernels/resampling.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/window.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

using enum PoolingAttrs::Type;
using kernels::Divisor;

Tensor LpPool(const Tensor& x, const kernels::Window& window, int64_t p) {
  const Tensor powers = kernels::MapFloats(
      kernels::Widened(x), [p](auto v) { return p == 1 ? v : v * v * (p == 2 ? 1 : v); });
  const Tensor roots = kernels::MapFloats(kernels::SumPool(powers, window), [p](auto sum) {
    if (p == 1) return sum;
    return p == 2 ? std::sqrt(sum) : std::cbrt(sum);
  });
  return roots.As(x.dtype());
}

Tensor Pool(const Tensor& x, const kernels::Window& window, Divisor divisor,
            const PoolingAttrs& attrs) {
  if (attrs.pool_type == kMax) return kernels::MaxPool(x, window);
  if (attrs.pool_type == kAverage) return kernels::AveragePool(x, window, divisor);
  return attrs.pool_type == kSum ? kernels::SumPool(x, window) : LpPool(x, window, attrs.p_value);
}

// The kernel for three dimensions gives NaN where its divisor is 0. Further out, that is negative.
Tensor WithUndefinedAverages(Tensor y, const Tensor& x, const kernels::Window& window,
                             bool counts_pad) {
  for (int64_t axis = 2; axis < x.rank(); ++axis) {
    const kernels::WindowAxis& along = window[axis - 2];
    std::vector<bool> undefined;
    for (int64_t i = 0; i < along.output; ++i) {
      const int64_t start = i * along.stride - along.pad_before;
      undefined.push_back(counts_pad ? start == x.size(axis) + along.pad_after
                                     : start == x.size(axis) || start + along.kernel == 0);
    }
    Shape line(x.rank(), 1);
    line[axis] = along.output;
    y = kernels::Where(Tensor::Of(line, undefined), Tensor::Full(y.dtype(), {}, NAN), y);
  }
  return y;
}

Tensor Pooling(const Tensor& data, const PoolingAttrs& attrs) {
  const Tensor x = ToChannelsFirst(data, attrs);
  const kernels::Window window = WindowOver(x, attrs);
  Tensor y =
      Pool(x, window, attrs.count_include_pad ? Divisor::kPaddedImage : Divisor::kImage, attrs);
  if (attrs.pool_type == kAverage && window.size() == 3) {
    y = WithUndefinedAverages(y, x, window, attrs.count_include_pad);
  }
  return FromChannelsFirst(y, attrs);
}

// Pads with zeros first, and then pools without padding. A NaN wins a maximum.
Tensor PoolingV1(const Tensor& x, const PoolingV1Attrs& attrs) {
  kernels::Window window = WindowOver(x, attrs);
  Ints pads = {0, 0};
  for (kernels::WindowAxis& axis : window) {
    pads.push_back(axis.pad_before);
    axis.pad_before = axis.pad_after = 0;
  }
  const Tensor padded = kernels::Pad(x, pads, pads, kernels::PadMode::kConstant);
  Tensor y = Pool(padded, window, Divisor::kKernel, attrs);
  if (attrs.pool_type != kMax) return y;
  const Tensor taps = kernels::SumPool(Tensor::Full(kFloat32, padded.shape(), 1), window);
  const Tensor nans = kernels::MapFloats(padded, [](auto v) { return std::isnan(v) ? v : 0; });
  y = kernels::Add(y, kernels::SumPool(nans, window));
  return kernels::Where(taps.As(kBool), y, Tensor::Full(y.dtype(), {}, -HUGE_VAL));
}

Agreement PoolingAgreement(const SourceGraph& graph, const SourceNode& node) {
  return ReadAttrs<PoolingAttrs>(graph, node).pool_type == kMax ? kExact : kSummed;
}

kernels::AxisTaps Bins(int64_t size, int64_t count) {
  kernels::CheckTapCount(count, static_cast<double>(size) / count + 2);
  kernels::AxisTaps bins(count);
  for (int64_t i = 0; i < count; ++i) {
    const auto start = static_cast<int64_t>(std::floor(static_cast<double>(i * size) / count));
    const auto end = static_cast<int64_t>(std::ceil(static_cast<double>((i + 1) * size) / count));
    for (int64_t tap = start; tap < end; ++tap) bins[i].push_back({tap, 1.0 / (end - start)});
  }
  return bins;
}

Tensor AdaptivePooling(const Tensor& x, const AdaptivePoolingAttrs& attrs) {
  const Tensor rows =
      kernels::Resample(kernels::Widened(x), 2, Bins(x.size(2), attrs.output_size[0]));
  return kernels::Resample(rows, 3, Bins(x.size(3), attrs.output_size[1])).As(x.dtype());
}

constexpr Reference kPooling[] = {
    {"Pooling", Bind<Pooling>, kSummed, PoolingAgreement},
    {"Pooling_v1", Bind<PoolingV1>, kSummed, PoolingAgreement},
    {"_contrib_AdaptiveAvgPooling2D", Bind<AdaptivePooling>, kSummed},
};

}  // namespace

std::span<const Reference> PoolingReferences() { return kPooling; }

}  // namespace onnxferry::mxnet
