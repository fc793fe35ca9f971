#include "frontend/mxnet/attrs/convolution.h"

#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/window.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

void RequireOneFloatType(Value x, Value weight, std::optional<Value> bias) {
  RequireFloat(x, "the data");
  RequireSameDType(x, weight);
  if (bias) RequireSameDType(x, *bias);
}

Value Convolution(Value x, Value weight, std::optional<Value> bias, const ConvolutionAttrs& attrs) {
  RequireOneFloatType(x, weight, bias);
  x = ChannelsFirst(x, attrs, "the data");
  weight = ChannelsFirst(weight, attrs, "the weight");
  const Window window = ConvolutionWindow(x, weight, attrs);
  const Value shift = CheckedBias(bias, attrs.no_bias, attrs.num_filter);
  return InLayout(Conv(x, weight, shift, window, attrs.num_group), attrs);
}

// The middle of the whole result, with an odd excess taken from the start.
Value DeconvolveToTarget(Value x, Value weight, Value bias, Window window,
                         const DeconvolutionAttrs& attrs) {
  Sizes excess;
  for (int64_t i = 0; i < std::ssize(window); ++i) {
    const Size whole = (x.size(i + 2) - 1) * window[i].stride + window[i].span();
    RequireAtLeast(attrs.target_shape[i], 1, "each size of target_shape");
    RequireAtLeast(whole, attrs.target_shape[i], "the size of the result that target_shape crops");
    excess.push_back(whole - attrs.target_shape[i]);
    if (!excess[i].known()) continue;
    window[i].pad_before = (excess[i].number() + 1) / 2;
    window[i].pad_after = excess[i].number() / 2;
  }
  Value y = ConvTranspose(x, weight, bias, window, attrs.num_group);
  for (int64_t i = 0; i < std::ssize(window); ++i) {
    if (!excess[i].known()) y = Narrow(y, i + 2, CeilDiv(excess[i], 2), attrs.target_shape[i]);
  }
  return y;
}

Value Deconvolution(Value x, Value weight, std::optional<Value> bias,
                    const DeconvolutionAttrs& attrs) {
  RequireOneFloatType(x, weight, bias);
  x = ChannelsFirst(x, attrs, "the data");
  weight = ChannelsFirst(weight, attrs, "the weight");
  const Window window = DeconvolutionWindow(x, weight, attrs);
  const Value shift = CheckedBias(bias, attrs.no_bias, attrs.num_filter);
  return InLayout(attrs.target_shape.empty()
                      ? ConvTranspose(x, weight, shift, window, attrs.num_group)
                      : DeconvolveToTarget(x, weight, shift, window, attrs),
                  attrs);
}

Value FullyConnected(Value x, Value weight, std::optional<Value> bias,
                     const FullyConnectedAttrs& attrs) {
  const Value features = DenseFeatures(x, weight, attrs);
  RequireOneFloatType(x, weight, bias);
  return Linear(features, weight, CheckedBias(bias, attrs.no_bias, attrs.num_hidden));
}

constexpr Translator kConvolution[] = {
    {"Convolution", Bind<Convolution>},
    {"Convolution_v1", Bind<Convolution>},
    {"Deconvolution", Bind<Deconvolution>},
    {"FullyConnected", Bind<FullyConnected>},
};

}  // namespace

std::span<const Translator> ConvolutionTranslators() { return kConvolution; }

}  // namespace onnxferry::mxnet
