#include "runtime_check/kernels/convolution.h"

#include "runtime_check/onnx/op.h"
#include "runtime_check/onnx/window_attributes.h"

namespace onnxferry::ops {
namespace {

Tensor Conv(const OpCall& call) {
  const Tensor &x = call.input(0), &weight = call.input(1);
  return kernels::Convolve(x, weight, call.optional(2),
                           ReadWindow(call, x.shape(), KernelOf(call, weight)),
                           call.Int("group", 1));
}

Tensor ConvTranspose(const OpCall& call) {
  const Tensor &x = call.input(0), &weight = call.input(1);
  return kernels::ConvolveTransposed(x, weight, call.optional(2),
                                     ReadTransposedWindow(call, x.shape(), KernelOf(call, weight)),
                                     call.Int("group", 1));
}

Tensor Col2Im(const OpCall& call) {
  const Tensor& columns = call.input(0);
  Shape image = call.input(1).ToVector<int64_t>();
  image.insert(image.begin(), {columns.size(0), 1});
  kernels::Window window = ReadWindow(call, image, call.input(2).ToVector<int64_t>());
  Shape grid = {columns.size(0), columns.size(1)};
  for (size_t i = 0; i < window.size(); ++i) {
    grid.push_back(window[i].output);
    window[i].output = image[i + 2];
  }
  return kernels::ColumnsToImage(columns.Reshaped(grid), window);
}

constexpr OnnxOp kOps[] = {{"Col2Im", Col2Im}, {"Conv", Conv}, {"ConvTranspose", ConvTranspose}};

}  // namespace

std::span<const OnnxOp> ConvolutionOps() { return kOps; }

}  // namespace onnxferry::ops
