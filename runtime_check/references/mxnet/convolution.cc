#include "frontend/mxnet/attrs/convolution.h"

#include "runtime_check/kernels/convolution.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/window.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensor BiasVector(const std::optional<Tensor>& bias) {
  return bias ? bias->Reshaped({bias->count()}) : Tensor();
}

Tensor Convolution(const Tensor& data, const Tensor& weight, const std::optional<Tensor>& bias,
                   const ConvolutionAttrs& attrs) {
  const Tensor x = ToChannelsFirst(data, attrs);
  const Tensor y = kernels::Convolve(x, ToChannelsFirst(weight, attrs), BiasVector(bias),
                                     WindowOver(x, attrs), attrs.num_group);
  return FromChannelsFirst(y, attrs);
}

Tensor Deconvolution(const Tensor& data, const Tensor& weight, const std::optional<Tensor>& bias,
                     const DeconvolutionAttrs& attrs) {
  const Tensor x = ToChannelsFirst(data, attrs);
  kernels::Window window;
  for (int64_t i = 0; i < std::ssize(attrs.kernel); ++i) {
    const int64_t uncropped =
        attrs.stride[i] * (x.size(i + 2) - 1) + 1 + (attrs.kernel[i] - 1) * attrs.dilate[i];
    int64_t pad = attrs.pad[i];
    int64_t adj = attrs.adj[i];
    if (!attrs.target_shape.empty()) {
      const int64_t total = uncropped - attrs.target_shape[i];
      Require(total >= 0, "target_shape ", ToString(attrs.target_shape), " is too big");
      pad = (total + 1) / 2;
      adj = total % 2;
    }
    window.push_back({.kernel = attrs.kernel[i],
                      .stride = attrs.stride[i],
                      .dilation = attrs.dilate[i],
                      .pad_before = pad,
                      .output = uncropped - 2 * pad + adj});
  }
  const Tensor y = kernels::ConvolveTransposed(x, ToChannelsFirst(weight, attrs), BiasVector(bias),
                                               window, attrs.num_group);
  return FromChannelsFirst(y, attrs);
}

Tensor FullyConnected(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
                      const FullyConnectedAttrs& attrs) {
  const Tensor rows = attrs.flatten ? x.Reshaped({x.size(0), weight.size(1)}) : x;
  return kernels::Linear(rows, weight, BiasVector(bias));
}

constexpr Reference kConvolution[] = {
    {"Convolution", Bind<Convolution>, kSummed},
    {"Convolution_v1", Bind<Convolution>, kSummed},
    {"Deconvolution", Bind<Deconvolution>, kSummed},
    {"FullyConnected", Bind<FullyConnected>, kSummed},
};

}  // namespace

std::span<const Reference> ConvolutionReferences() { return kConvolution; }

}  // namespace onnxferry::mxnet
