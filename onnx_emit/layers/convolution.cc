#include <algorithm>
#include <utility>

#include "onnx_emit/layers.h"

namespace onnxferry {
namespace {

Values Operands(Value x, Value weight, Value bias) {
  return bias.defined() ? Values{x, weight, bias} : Values{x, weight};
}

OnnxAttributes ConvAttributes(const Window& window, int64_t groups) {
  OnnxAttributes attributes = WindowAttributes(window);
  if (groups != 1) attributes.emplace_back("group", groups);
  return attributes;
}

}  // namespace

// The numbers are added up first, so that windows with equal effects give the same symbolic size.
Size WindowAxis::Positions(const Size& size) const {
  return (size + (pad_before + pad_after + overhang - span() + stride)) / stride;
}

Sizes WindowedShape(Value x, const Size& channels, const Window& window) {
  Sizes shape = {x.size(0), channels};
  for (const WindowAxis& axis : window) shape.push_back(axis.Positions(x.size(std::ssize(shape))));
  return shape;
}

OnnxAttributes WindowAttributes(const Window& window) {
  Ints kernel;
  Ints strides;
  Ints dilations;
  Ints pads;
  for (const WindowAxis& axis : window) {
    kernel.push_back(axis.kernel);
    strides.push_back(axis.stride);
    dilations.push_back(axis.dilation);
    pads.push_back(axis.pad_before);
  }
  for (const WindowAxis& axis : window) pads.push_back(axis.pad_after + axis.overhang);
  OnnxAttributes attributes = {{"kernel_shape", kernel}, {"strides", strides}, {"pads", pads}};
  if (std::ranges::max(dilations) > 1) attributes.emplace_back("dilations", dilations);
  return attributes;
}

Value Conv(Value x, Value weight, Value bias, const Window& window, int64_t groups) {
  return Emit("Conv", Operands(x, weight, bias), ConvAttributes(window, groups),
              WindowedShape(x, weight.size(0), window));
}

Value ConvTranspose(Value x, Value weight, Value bias, Window window, int64_t groups) {
  Sizes shape = {x.size(0), weight.size(1) * groups};
  Ints extension;
  for (WindowAxis& axis : window) {
    const int64_t margin = axis.span() - axis.stride - axis.pad_before - axis.pad_after;
    shape.push_back(x.size(std::ssize(shape)) * axis.stride + margin);
    // Some runtimes take only symmetric pads.
    const int64_t excess = axis.pad_before - axis.pad_after;
    extension.push_back(std::clamp<int64_t>(excess, 0, axis.stride - 1));
    axis.pad_after += extension.back();
  }
  OnnxAttributes attributes = ConvAttributes(window, groups);
  if (std::ranges::max(extension) > 0) attributes.emplace_back("output_padding", extension);
  return Emit("ConvTranspose", Operands(x, weight, bias), std::move(attributes), shape);
}

Value Linear(Value x, Value weight, Value bias) {
  if (x.rank() == 2 && IsFloat(x.dtype())) {
    return Emit("Gemm", Operands(x, weight, bias), {{"transB", int64_t{1}}},
                Sizes{x.size(0), weight.size(0)});
  }
  const Value product = MatMul(x, Transpose(weight, {1, 0}));
  return bias.defined() ? product + bias : product;
}

}  // namespace onnxferry
