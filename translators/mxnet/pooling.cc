#include "frontend/mxnet/attrs/pooling.h"

#include <limits>

#include "onnx_emit/functions.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/window.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

using enum PoolingAttrs::Type;

// Unlike a norm, this keeps the signs of odd powers. Sum pooling is the case p = 1.
Value RootOfSummedPowers(Value x, const PoolingAttrs& attrs,
                         const std::function<Value(Value)>& sum) {
  const int64_t p = attrs.pool_type == kLp ? attrs.p_value : 1;
  const Value wide = WidenHalf(x);
  if (p == 1) return Cast(sum(wide), x.dtype());
  if (p == 2) return Cast(Sqrt(sum(wide * wide)), x.dtype());
  return Cast(Cbrt(sum(wide * wide * wide)), x.dtype());
}

Value PoolWhole(Value x, const PoolingAttrs& attrs) {
  for (const Size& size : x.sizes(2)) RequireAtLeast(size, 1, "the size of the image");
  if (attrs.pool_type == kMax) return GlobalMaxPool(x);
  if (attrs.pool_type == kAverage) return GlobalAveragePool(x);
  return RootOfSummedPowers(x, attrs, [](Value terms) {
    return ReduceSum(terms, AxisRange(2, terms.rank()), /*keepdims=*/true);
  });
}

// For each window along `axis` of the result `y`, its end less its start once both are cut to the
// image `x` and `margin` more on each side. It is negative for a window that lies further out.
Value Extents(Value x, Value y, int64_t axis, const WindowAxis& along, int64_t margin) {
  const Value start = Iota(x.builder(), y.size(axis)) * along.stride - along.pad_before;
  return AlongAxis(Minimum(start + along.kernel, x.size(axis) + margin) - Maximum(start, -margin),
                   y, axis);
}

// An empty window averages to 0, but in three dimensions one that touches the edge gives NaN.
Value Average(Value x, const Window& window, bool counts_pad) {
  Value y = AveragePool(x, window, counts_pad ? Divisor::kPaddedImage : Divisor::kImage);
  for (int64_t axis = 2; window.size() == 3 && axis < x.rank(); ++axis) {
    const WindowAxis& along = window[axis - 2];
    if (along.AlwaysMeetsImage()) continue;
    const Value extents = Extents(x, y, axis, along, counts_pad ? along.pad_before : 0);
    y = Where(extents == 0, std::numeric_limits<double>::quiet_NaN(), y);
  }
  return y;
}

Value PoolWindows(Value x, const PoolingAttrs& attrs) {
  const Window window = PoolingWindow(x, attrs);
  if (attrs.pool_type == kMax) return MaxPool(x, window);
  if (attrs.pool_type == kAverage) return Average(x, window, attrs.count_include_pad);
  return RootOfSummedPowers(x, attrs, [&](Value terms) { return SumPool(terms, window); });
}

Value Pooling(Value x, const PoolingAttrs& attrs) {
  x = ChannelsFirst(x, attrs, "the data");
  RequireFloat(x, "the data");
  return InLayout(attrs.global_pool ? PoolWhole(x, attrs) : PoolWindows(x, attrs), attrs);
}

// The padding is zeros, for a maximum too, and an average divides by the whole kernel. The maximum
// of a window past the padding is minus infinity.
Value PoolingV1(Value x, const PoolingV1Attrs& attrs) {
  RequireRank(x, 4, "the data");
  if (attrs.global_pool || attrs.pool_type == kSum) return Pooling(x, attrs);
  RequireFloat(x, "the data");
  Window window = PoolingWindow(ChannelsFirst(x, attrs, "the data"), attrs);
  if (attrs.pool_type == kAverage) return AveragePool(x, window, Divisor::kKernel);
  for (WindowAxis& axis : window) axis.pad_before = axis.pad_after = 0;
  const Sizes pads = {0, 0, attrs.pad[0], attrs.pad[1]};
  x = Pad(x, pads, pads);
  Value y = MaxPool(x, window);
  for (const int64_t axis : {2, 3}) {
    const WindowAxis& along = window[axis - 2];
    if (along.AlwaysMeetsImage()) continue;
    y = Where(Extents(x, y, axis, along, 0) > 0, y, -std::numeric_limits<double>::infinity());
  }
  return y;
}

Value AdaptivePooling(Value x, const AdaptivePoolingAttrs& attrs) {
  RequireRank(x, 4, "the data");
  RequireFloat(x, "the data");
  for (const Size& size : x.sizes(2)) RequireAtLeast(size, 1, "the size of the image");
  return AdaptiveAveragePool(x, attrs.output_size);
}

constexpr Translator kPooling[] = {
    {"Pooling", Bind<Pooling>},
    {"Pooling_v1", Bind<PoolingV1>},
    {"_contrib_AdaptiveAvgPooling2D", Bind<AdaptivePooling>},
};

}  // namespace

std::span<const Translator> PoolingTranslators() { return kPooling; }

}  // namespace onnxferry::mxnet
