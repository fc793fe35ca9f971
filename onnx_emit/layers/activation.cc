#include <cmath>
#include <numbers>

#include "onnx_emit/functions.h"
#include "onnx_emit/layers.h"

namespace onnxferry {
namespace {

constexpr int kGeluSince = 20;

bool RunsOn(Value x, std::string_view op) { return Runs(x.builder(), op, x.dtype()); }

bool HasGelu(Value x) { return x.builder().opset() >= kGeluSince && RunsOn(x, "Gelu"); }

}  // namespace

Value LeakyRelu(Value x, float slope) {
  return Emit("LeakyRelu", {x}, {{"alpha", slope}}, x.shape());
}

Value PRelu(Value x, Value slope) { return Emit("PRelu", {x, slope}, {}, x.shape()); }

Value Elu(Value x, float alpha) {
  if (RunsOn(x, "Elu")) return Emit("Elu", {x}, {{"alpha", alpha}}, x.shape());
  return Where(x > 0, x, Expm1(x) * alpha);
}

Value Selu(Value x) {
  constexpr float kAlpha = 1.67326319F;
  constexpr float kGamma = 1.05070102F;
  return RunsOn(x, "Selu") ? Emit("Selu", {x}, {}, x.shape()) : Elu(x, kAlpha) * kGamma;
}

Value Gelu(Value x) {
  if (HasGelu(x)) return Emit("Gelu", {x}, {}, x.shape());
  // Runtimes recognise the steps in this order, and fuse them.
  const Value wide = WidenHalf(x);
  return Cast(wide * 0.5 * (Erf(wide / std::numbers::sqrt2) + 1), x.dtype());
}

Value GeluByTanh(Value x) {
  if (HasGelu(x)) return Emit("Gelu", {x}, {{"approximate", "tanh"}}, x.shape());
  const Value wide = WidenHalf(x);
  const Value cubic = wide + wide * wide * wide * 0.044715;
  return Cast(wide * 0.5 * (Tanh(cubic * std::sqrt(2 / std::numbers::pi)) + 1), x.dtype());
}

Value Softplus(Value x) {
  if (RunsOn(x, "Softplus")) return Emit("Softplus", {x}, {}, x.shape());
  return Relu(x) + Log1p(Exp(-Abs(x)));
}

Value Softsign(Value x) {
  return RunsOn(x, "Softsign") ? Emit("Softsign", {x}, {}, x.shape()) : x / (Abs(x) + 1);
}

}  // namespace onnxferry
