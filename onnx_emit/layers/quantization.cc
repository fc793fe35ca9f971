#include "onnx_emit/layers/quantization.h"

#include <algorithm>
#include <utility>

#include "onnx_emit/graph.h"

namespace onnxferry {
namespace {

// The zero point with which uint8 holds the numbers of int8.
constexpr int kMiddle = 128;

Value ZeroPoint(Value step, DType dtype, int number) {
  return step.builder().Constant(Tensor::Full(dtype, Numbers(step.shape()), number));
}

Value WithZeroPoint(std::string_view op, Value x, Value step, DType dtype, int zero_point) {
  OnnxAttributes attributes;
  if (step.rank() == 1) attributes.emplace_back("axis", int64_t{0});
  // int32 has no zero point.
  const Value zero = dtype == kInt32 ? Value() : ZeroPoint(step, dtype, zero_point);
  return Emit(op, {x, step, zero}, std::move(attributes), x.shape());
}

// On x86, ONNX Runtime is fast only on unsigned data. It makes int8 unsigned by itself, but not
// where two layers read it.
Value AroundMiddle(Value q, Value step) {
  if (!HasQuantizeLinear(q.builder())) return Cast(Cast(q, kInt32) + kMiddle, kUint8);
  return WithZeroPoint("QuantizeLinear", Dequantize(q, step), step, kUint8, kMiddle);
}

Value FromAroundMiddle(Value q, Value step) {
  if (!HasQuantizeLinear(q.builder())) return (Cast(q, kFloat32) - kMiddle) * step;
  return WithZeroPoint("DequantizeLinear", q, step, kUint8, kMiddle);
}

Value EmitConv(std::string_view op, const Values& inputs, const Size& channels,
               const Window& window, int64_t groups) {
  OnnxAttributes attributes = WindowAttributes(window);
  attributes.emplace_back("group", groups);
  return Emit(op, inputs, std::move(attributes), WindowedShape(inputs[0], channels, window));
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

Value DequantizeForLayer(Value q, Value step) {
  if (q.dtype() == kUint8 || !HasQuantizeLinear(q.builder())) return Dequantize(q, step);
  return FromAroundMiddle(AroundMiddle(q, step), step);
}

Value ConvInSteps(const Stepped& x, const Stepped& weight, Value bias, Value step,
                  const Window& window, int64_t groups) {
  const bool is_signed = x.integers.dtype() == kInt8;
  const Values inputs = {is_signed ? AroundMiddle(x.integers, x.step) : x.integers,
                         x.step,
                         ZeroPoint(x.step, kUint8, is_signed ? kMiddle : 0),
                         weight.integers,
                         weight.step,
                         ZeroPoint(weight.step, kInt8, 0),
                         step,
                         ZeroPoint(step, kUint8, kMiddle),
                         bias};
  const Value y = EmitConv("QLinearConv", inputs, weight.integers.size(0), window, groups);
  return FromAroundMiddle(y, step);
}

Value ConvInteger(Value x, Value weight, const Window& window, int64_t groups) {
  return EmitConv("ConvInteger", {x, weight}, weight.size(0), window, groups);
}

Value MatMulInteger(Value a, Value b) {
  Sizes shape = a.shape();
  shape.back() = b.size(-1);
  return Emit("MatMulInteger", {a, b}, {}, shape);
}

}  // namespace onnxferry
