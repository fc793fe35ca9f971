#include "frontend/mxnet/attrs/pooling.h"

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

Value PoolWindows(Value x, const PoolingAttrs& attrs) {
  const Window window = PoolingWindow(x, attrs);
  if (attrs.pool_type == kMax) return MaxPool(x, window);
  if (attrs.pool_type == kAverage) {
    return AveragePool(x, window,
                       attrs.count_include_pad ? Divisor::kPaddedImage : Divisor::kImage);
  }
  return RootOfSummedPowers(x, attrs, [&](Value terms) { return SumPool(terms, window); });
}

Value Pooling(Value x, const PoolingAttrs& attrs) {
  x = ChannelsFirst(x, attrs, "the data");
  RequireFloat(x, "the data");
  return InLayout(attrs.global_pool ? PoolWhole(x, attrs) : PoolWindows(x, attrs), attrs);
}

// The padding is zeros, for a maximum too, and an average divides by the whole kernel.
Value PoolingV1(Value x, const PoolingAttrs& attrs) {
  RequireRank(x, 4, "the data");
  if (attrs.global_pool || attrs.pool_type == kSum) return Pooling(x, attrs);
  RequireFloat(x, "the data");
  Window window = PoolingWindow(ChannelsFirst(x, attrs, "the data"), attrs);
  if (attrs.pool_type == kAverage) return AveragePool(x, window, Divisor::kKernel);
  for (WindowAxis& axis : window) axis.pad_before = axis.pad_after = 0;
  const Sizes pads = {0, 0, attrs.pad[0], attrs.pad[1]};
  return MaxPool(Pad(x, pads, pads), window);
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
