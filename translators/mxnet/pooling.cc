#include "frontend/mxnet/attrs/pooling.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "onnx_emit/functions.h"
#include "onnx_emit/graph.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/window.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

using enum PoolingAttrs::Type;

// Whether MXNet has no NaN here: oneDNN's ReLU turns it into 0, and integers hold none. Most image
// networks pool such values, and so get a MaxPool with nothing added.
bool IsPastNaNs(Value x) {
  const auto is_clean = [](Value part) {
    return ProducerIf(part, "Relu") || ProducerIf(part, "DequantizeLinear") ||
           ProducerIf(part, "MaxPool");
  };
  const Node* joined = ProducerIf(x, "Concat");
  return joined ? std::ranges::all_of(joined->inputs, is_clean) : is_clean(x);
}

// Pooling's maximum passes over a NaN, and Pooling_v1's gives it. A runtime may do either.
Value WithNaNsLowest(Value x) {
  const double lowest = Lowest(x.dtype());
  return IsPastNaNs(x) ? x : Where(x > lowest, x, lowest);
}

Value MaximumOrNaN(Value x, const std::function<Value(Value)>& maximum) {
  return Where(maximum(Cast(IsNaN(x), kFloat32)) > 0, NAN, maximum(x));
}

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
  if (attrs.pool_type == kMax) return GlobalMaxPool(WithNaNsLowest(x));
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
  if (attrs.pool_type == kMax) return MaxPool(WithNaNsLowest(x), window);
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
  RequireFloat(x, "the data");
  if (attrs.global_pool && attrs.pool_type == kMax) return MaximumOrNaN(x, GlobalMaxPool);
  if (attrs.global_pool || attrs.pool_type == kSum) return Pooling(x, attrs);
  Window window = PoolingWindow(ChannelsFirst(x, attrs, "the data"), attrs);
  if (attrs.pool_type == kAverage) return AveragePool(x, window, Divisor::kKernel);
  for (WindowAxis& axis : window) axis.pad_before = axis.pad_after = 0;
  const Sizes pads = {0, 0, attrs.pad[0], attrs.pad[1]};
  Value y = MaximumOrNaN(x, [&](Value image) { return MaxPool(Pad(image, pads, pads), window); });
  x = Pad(x, pads, pads);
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
