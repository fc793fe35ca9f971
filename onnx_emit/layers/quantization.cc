#include "onnx_emit/quantization.h"

#include <algorithm>
#include <utility>

#include "onnx_emit/graph.h"

namespace onnxferry {
namespace {

// The zero point with which uint8 holds the numbers of int8.
constexpr int kMiddle = 128;

Value WithZeroPoint(std::string_view op, Value x, Value step, DType dtype, int zero_point) {
  OnnxAttributes attributes;
  if (step.rank() == 1) attributes.emplace_back("axis", int64_t{0});
  const Tensor zeros = Tensor::Full(dtype, Numbers(step.shape()), zero_point);
  // int32 has no zero point.
  const Value zero = dtype == kInt32 ? Value() : x.builder().Constant(zeros);
  return Emit(op, {x, step, zero}, std::move(attributes), x.shape());
}

// Whether at most a layer, its normalisation and its activation lie between `x` and a
// DequantizeLinear.
bool FollowsDequantize(Value x) {
  for (int distance = 0; distance < 6; ++distance) {
    if (ProducerIf(x, "DequantizeLinear")) return true;
    if (x.node()->inputs.empty() || !x.node()->inputs[0].defined()) return false;
    x = x.node()->inputs[0];
  }
  return false;
}

}  // namespace

bool HasQuantizeLinear(const Builder& builder) { return builder.opset() < 28; }

Value Quantize(Value x, Value step, DType dtype) {
  if (!HasQuantizeLinear(x.builder())) return RoundTo(x / step, dtype);
  return WithZeroPoint("QuantizeLinear", x, step, dtype, 0);
}

// ONNX Runtime takes whatever lies between a DequantizeLinear and a QuantizeLinear as leave to
// quantise its weights, and merges two such pairs into one. It does not look through a Round.
Value QuantizeApart(Value x, Value step, DType dtype) {
  if (!FollowsDequantize(x)) return Quantize(x, step, dtype);
  return RoundTo(Round(x / step), dtype);
}

Value RoundTo(Value x, DType dtype) {
  if (dtype != kInt32 && HasQuantizeLinear(x.builder())) {
    return Quantize(x, x.builder().Scalar(kFloat32, 1), dtype);
  }
  constexpr double kGreatestFloatInInt32 = 0x1p31 - 128;
  return Cast(Clip(Round(x), Lowest(dtype), std::min(Highest(dtype), kGreatestFloatInInt32)),
              dtype);
}

Value Dequantize(Value q, Value step) {
  if (!HasQuantizeLinear(q.builder())) {
    return Cast(q, kFloat32) * (step.rank() == 0 ? step : AlongAxis(step, q, 0));
  }
  return WithZeroPoint("DequantizeLinear", q, step, q.dtype(), 0);
}

// On x86, ONNX Runtime fuses only layers whose data is unsigned. It makes int8 unsigned by itself,
// but not where two layers read it.
Value DequantizeForLayer(Value q, Value step) {
  const Value real = Dequantize(q, step);
  return q.dtype() == kInt8 && HasQuantizeLinear(q.builder()) ? RoundToSteps(real, step) : real;
}

Value RoundToSteps(Value x, Value step) {
  if (!HasQuantizeLinear(x.builder())) return Dequantize(Quantize(x, step, kInt8), step);
  const Value shifted = WithZeroPoint("QuantizeLinear", x, step, kUint8, kMiddle);
  return WithZeroPoint("DequantizeLinear", shifted, step, kUint8, kMiddle);
}

Value ConvInteger(Value x, Value weight, const Window& window, int64_t groups) {
  OnnxAttributes attributes = WindowAttributes(window);
  attributes.emplace_back("group", groups);
  return Emit("ConvInteger", {x, weight}, std::move(attributes),
              WindowedShape(x, weight.size(0), window));
}

Value MatMulInteger(Value a, Value b) {
  Sizes shape = a.shape();
  shape.back() = b.size(-1);
  return Emit("MatMulInteger", {a, b}, {}, shape);
}

}  // namespace onnxferry
