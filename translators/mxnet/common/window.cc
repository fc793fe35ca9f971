#include "translators/mxnet/common/window.h"

#include "translators/mxnet/common/demands.h"

namespace onnxferry::mxnet {
namespace {

Window PlainWindow(const WindowAttrs& attrs) {
  Window window;
  for (size_t i = 0; i < attrs.kernel.size(); ++i) {
    window.push_back({.kernel = attrs.kernel[i],
                      .stride = attrs.stride[i],
                      .pad_before = attrs.pad[i],
                      .pad_after = attrs.pad[i]});
  }
  return window;
}

Window DilatedWindow(Value weight, const ConvolutionAttrs& attrs) {
  RequireEqual(weight.sizes(2), ToSizes(attrs.kernel), "the weight's kernel");
  Window window = PlainWindow(attrs);
  for (size_t i = 0; i < window.size(); ++i) window[i].dilation = attrs.dilate[i];
  return window;
}

void RequireRoomFor(const Window& window, Value x) {
  for (int64_t i = 0; i < std::ssize(window); ++i) {
    const int64_t least = window[i].span() - window[i].pad_before - window[i].pad_after;
    RequireAtLeast(x.size(i + 2), std::max<int64_t>(least, 1),
                   "the size of the image under the kernel");
  }
}

}  // namespace

Value ChannelsFirst(Value x, const WindowAttrs& attrs, const std::string& what) {
  if (attrs.kernel.empty()) {
    RequireRankAtLeast(x, 3, what);
  } else {
    RequireRank(x, std::ssize(attrs.kernel) + 2, what);
  }
  return attrs.channels_last ? MoveAxis(x, -1, 1) : x;
}

Value InLayout(Value x, const WindowAttrs& attrs) {
  return attrs.channels_last ? MoveAxis(x, 1, -1) : x;
}

Value CheckedBias(std::optional<Value> bias, bool no_bias, int64_t channels) {
  Require(bias.has_value() != no_bias,
          no_bias ? "found a bias, although no_bias is set" : "the bias is missing");
  if (!bias) return {};
  if (bias->shape() == Sizes{channels, 1}) return Squeeze(*bias, {1});
  RequireShape(*bias, {channels}, "the bias");
  return *bias;
}

Window ConvolutionWindow(Value x, Value weight, const ConvolutionAttrs& attrs) {
  RequireEqual(weight.size(0), attrs.num_filter, "the weight's filters");
  RequireEqual(x.size(1), weight.size(1) * attrs.num_group, "the data's channels");
  Window window = DilatedWindow(weight, attrs);
  RequireRoomFor(window, x);
  return window;
}

Window DeconvolutionWindow(Value x, Value weight, const DeconvolutionAttrs& attrs) {
  RequireEqual(weight.size(1), attrs.num_filter / attrs.num_group,
               "the weight's filters per group");
  const Size channels = RequireEqual(x.size(1), weight.size(0), "the data's channels");
  Require(!channels.known() || channels.number() % attrs.num_group == 0,
          "num_group=", attrs.num_group, " does not divide the ", ToString(channels), " channels");
  Window window = DilatedWindow(weight, attrs);
  for (int64_t i = 0; i < std::ssize(window); ++i) {
    WindowAxis& axis = window[i];
    RequireAtLeast(x.size(i + 2), 1, "the size of the image");
    if (attrs.target_shape.empty()) {
      Require(attrs.adj[i] < axis.stride, "adj ", ToString(attrs.adj),
              " must be less than the stride ", ToString(attrs.stride));
      axis.pad_after -= attrs.adj[i];
      RequireAtLeast((x.size(i + 2) - 1) * axis.stride + axis.span(),
                     axis.pad_before + axis.pad_after + 1, "the size of the result before its pad");
    } else {
      axis.pad_before = axis.pad_after = 0;
    }
  }
  return window;
}

Window PoolingWindow(Value x, const PoolingAttrs& attrs) {
  using enum PoolingAttrs::Convention;
  Window window = PlainWindow(attrs);
  RequireRoomFor(window, x);
  Require(attrs.pooling_convention != kSame || attrs.pad == Ints{0},
          "pooling_convention=same needs a kernel of one axis, and no pad");
  for (WindowAxis& axis : window) {
    if (attrs.pooling_convention == kFull) axis.overhang = axis.stride - 1;
    if (attrs.pooling_convention == kSame) axis.overhang = axis.kernel - 1;
  }
  return window;
}

Value DenseFeatures(Value x, Value weight, const FullyConnectedAttrs& attrs) {
  RequireRankAtLeast(x, 1, "the data");
  RequireRank(weight, 2, "the weight");
  RequireEqual(weight.size(0), attrs.num_hidden, "the weight's rows");
  const Size features = RequireEqual(attrs.flatten ? Product(x.sizes(1)) : x.size(-1),
                                     weight.size(1), "the data's features");
  return attrs.flatten && x.rank() != 2 ? Reshape(x, {x.size(0), features}) : x;
}

}  // namespace onnxferry::mxnet
