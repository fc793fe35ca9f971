#include "runtime_check/references/mxnet/common/window.h"

#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/pooling.h"

namespace onnxferry::mxnet {
namespace {

// Takes as many positions as fit into the padded image.
kernels::WindowAxis Sliding(const Tensor& x, const WindowAttrs& attrs, int64_t i,
                            int64_t dilation) {
  const int64_t padded = x.size(i + 2) + 2 * attrs.pad[i];
  const int64_t extent = 1 + (attrs.kernel[i] - 1) * dilation;
  Require(extent <= padded, "the kernel spans ", extent, ", but the padded image only ", padded);
  return {.kernel = attrs.kernel[i],
          .stride = attrs.stride[i],
          .dilation = dilation,
          .pad_before = attrs.pad[i],
          .pad_after = attrs.pad[i],
          .output = 1 + (padded - extent) / attrs.stride[i]};
}

}  // namespace

Tensor ToChannelsFirst(const Tensor& x, const WindowAttrs& attrs) {
  return attrs.channels_last ? kernels::MoveAxis(x, x.rank() - 1, 1) : x;
}

Tensor FromChannelsFirst(const Tensor& x, const WindowAttrs& attrs) {
  return attrs.channels_last ? kernels::MoveAxis(x, 1, x.rank() - 1) : x;
}

kernels::Window WindowOver(const Tensor& x, const ConvolutionAttrs& attrs) {
  kernels::Window window;
  for (int64_t i = 0; i < std::ssize(attrs.kernel); ++i) {
    window.push_back(Sliding(x, attrs, i, attrs.dilate[i]));
  }
  return window;
}

kernels::Window WindowOver(const Tensor& x, const PoolingAttrs& attrs) {
  using enum PoolingAttrs::Convention;
  if (attrs.global_pool) return kernels::GlobalWindow(x.shape());
  kernels::Window window;
  for (int64_t i = 0; i < std::ssize(attrs.kernel); ++i) {
    kernels::WindowAxis& axis = window.emplace_back(Sliding(x, attrs, i, 1));
    const int64_t padded = x.size(i + 2) + 2 * attrs.pad[i];
    if (attrs.pooling_convention == kFull && (padded - axis.kernel) % axis.stride != 0)
      ++axis.output;
    if (attrs.pooling_convention == kSame) axis.output = (padded + axis.stride - 1) / axis.stride;
  }
  return window;
}

}  // namespace onnxferry::mxnet
