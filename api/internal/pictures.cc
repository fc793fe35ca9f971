#include "api/internal/pictures.h"

#include "api/internal/inputs.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/onnx/evaluator.h"

namespace onnxferry {
namespace {

bool IsChannelCount(const Dim& dim) { return dim.size == 1 || dim.size == 3; }

Tensor Grey(const Tensor& colours) {
  return kernels::MatMul(colours, Tensor::Of<float>({3, 1}, {0.299F, 0.587F, 0.114F}));
}

Tensor Stretched(const Tensor& pixels, const Dim& height, const Dim& width) {
  const Ints sizes = {height.known() ? height.size : pixels.size(0),
                      width.known() ? width.size : pixels.size(1), pixels.size(2)};
  const OnnxNode resize{.op = "Resize", .outputs = {"y"}, .attributes = {{"mode", "linear"}}};
  const Tensors operands = {pixels, Tensor(), Tensor(), Tensor::Vector(sizes)};
  return EvaluateNode(resize, operands, {.standard = 13}).front();
}

Tensor Rounded(const Tensor& pixels) {
  return EvaluateNode({.op = "Round", .outputs = {"y"}}, Tensors{pixels}, {.standard = 13}).front();
}

}  // namespace

NamedTensors SampleOfPicture(const Tensor& picture, const std::vector<OnnxValueInfo>& inputs) {
  Require(inputs.size() == 1, "a picture is a sample for a model of one input; use an NPZ file");
  const auto& [dtype, dims] = inputs.front().type;
  const std::string& name = inputs.front().name;
  const size_t batch_axes = dims.size() == 4 ? 1 : 0;
  const bool is_image = dims.size() == batch_axes + 3;
  const bool channels_first = is_image && IsChannelCount(dims[batch_axes]);
  Require(channels_first || (is_image && IsChannelCount(dims.back())), "input \"", name, "\" is ",
          ToString(dims),
          ", which does not show it to be a picture; give its shape, as in --input ", name,
          "=N,3,224,224");

  Tensor pixels = picture.As(kFloat32);
  if ((channels_first ? dims[batch_axes] : dims.back()).size == 1) pixels = Grey(pixels);
  const size_t rows = batch_axes + channels_first;
  pixels = Stretched(pixels, dims[rows], dims[rows + 1]);
  if (channels_first) pixels = kernels::Transpose(pixels, {2, 0, 1});
  Shape shape = pixels.shape();
  if (batch_axes == 1) shape.insert(shape.begin(), dims[0].known() ? dims[0].size : 1);
  if (!IsFloat(dtype)) pixels = Rounded(pixels);
  return {{name, ConvertedFor(name, kernels::Expand(pixels, shape), dtype)}};
}

}  // namespace onnxferry
