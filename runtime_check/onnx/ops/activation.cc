// Activations, clipping and softmax.

#include "runtime_check/kernels/activation.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

using kernels::MapFloats;
using kernels::Widened;

template <typename T>
T Clamp(T x, T low, T high) {
  return std::min(std::max(x, low), high);
}

template <typename T>
T SoftplusOf(T x) {
  return std::max(x, T{0}) + std::log1p(std::exp(-std::abs(x)));
}

Tensor Clip(const OpCall& call) {
  const Tensor& x = call.input(0);
  return kernels::WithLane(x.dtype(), [&]<typename T>(T) {
    using Limits = std::numeric_limits<T>;
    auto bound = [&](std::string_view name, size_t index, T fallback) {
      if (call.has(index)) return call.input(index).Item<T>();
      const float* attribute = call.node.Find<float>(name);
      return attribute ? Tensor::Scalar(*attribute).Item<T>() : fallback;
    };
    // Without a bound, ONNX clips at the end of the finite range.
    const bool is_float = IsFloat(x.dtype());
    const T low = bound("min", 1, is_float ? T(Lowest(x.dtype())) : Limits::lowest());
    const T high = bound("max", 2, is_float ? T(Highest(x.dtype())) : Limits::max());
    return kernels::MapIn<T>(x, [=](T v) { return Clamp(v, low, high); });
  });
}

Tensor LeakyRelu(const OpCall& call) {
  const float alpha = call.Float("alpha", 0.01F);
  return MapFloats(call.input(0), [=](auto x) { return x < 0 ? alpha * x : x; });
}

Tensor PRelu(const OpCall& call) {
  return kernels::Zip(call.input(0), call.input(1),
                      []<typename T>(T x, T slope) { return x * (x > T{0} ? T{1} : slope); });
}

Tensor ThresholdedRelu(const OpCall& call) {
  const float alpha = call.Float("alpha", 1);
  return MapFloats(call.input(0), [=](auto x) { return x > alpha ? x : 0; });
}

// gain * (x if it is positive, else alpha * (e^(x / width) - 1))
Tensor ExponentialUnit(const Tensor& input, float gain, float alpha, float width) {
  return MapFloats(input,
                   [=](auto x) { return gain * (x > 0 ? x : alpha * std::expm1(x / width)); });
}

Tensor Elu(const OpCall& call) {
  return ExponentialUnit(call.input(0), 1, call.Float("alpha", 1), 1);
}

Tensor Celu(const OpCall& call) {
  const float alpha = call.Float("alpha", 1);
  return ExponentialUnit(call.input(0), 1, alpha, alpha);
}

Tensor Selu(const OpCall& call) {
  return ExponentialUnit(call.input(0), call.Float("gamma", 1.05070102214813232421875F),
                         call.Float("alpha", 1.67326319217681884765625F), 1);
}

Tensor HardSigmoid(const OpCall& call) {
  const float alpha = call.Float("alpha", 0.2F);
  const float beta = call.Float("beta", 0.5F);
  return MapFloats(call.input(0),
                   [=]<typename T>(T x) { return Clamp<T>(alpha * x + beta, 0, 1); });
}

Tensor HardSwish(const OpCall& call) {
  return MapFloats(call.input(0), []<typename T>(T x) { return x * Clamp<T>(x / 6 + 0.5F, 0, 1); });
}

Tensor Softplus(const OpCall& call) {
  return MapFloats(call.input(0), [](auto x) { return SoftplusOf(x); });
}

Tensor Mish(const OpCall& call) {
  return MapFloats(call.input(0), [](auto x) { return x * std::tanh(SoftplusOf(x)); });
}

Tensor Swish(const OpCall& call) {
  const Tensor x = Widened(call.input(0));
  const Tensor scaled = kernels::Multiply(x, Tensor::Full(x.dtype(), {}, call.Float("alpha", 1)));
  return kernels::Multiply(x, kernels::Sigmoid(scaled)).As(call.input(0).dtype());
}

Tensor Gelu(const OpCall& call) {
  const std::string approximation = call.String("approximate", "none");
  if (approximation == "none") return kernels::Gelu(call.input(0));
  Require(approximation == "tanh", "unknown approximation \"", approximation, "\"");
  const Tensor input = Widened(call.input(0));
  const Tensor gate = kernels::Tanh(MapFloats(input, []<typename T>(T x) {
    constexpr T kScale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return kScale * (x + T(0.044715) * x * x * x);
  }));
  return kernels::ZipFloats(input, gate, [](auto x, auto tanh) { return x / 2 * (1 + tanh); })
      .As(call.input(0).dtype());
}

Tensor Shrink(const OpCall& call) {
  const float bias = call.Float("bias", 0);
  const float lambda = call.Float("lambd", 0.5F);
  return MapFloats(call.input(0), [=](auto x) {
    return x < -lambda ? x + bias : x > lambda ? x - bias : 0;
  });
}

Tensor Binarizer(const OpCall& call) {
  const float threshold = call.Float("threshold", 0);
  return MapFloats(call.input(0), [=](auto x) { return x > threshold ? 1.F : 0.F; });
}

Tensor Hardmax(const Tensor& x, int64_t axis) {
  if (x.count() == 0) return x;
  const Tensor positions = kernels::ArgMax(x, axis, true);
  return kernels::ScatterElements(Tensor::Zeros(x.dtype(), x.shape()), positions,
                                  Tensor::Full(x.dtype(), positions.shape(), 1), axis);
}

// Before opset 13, these work on the axis and all that follow it together.
template <Tensor (*kKernel)(const Tensor&, int64_t)>
Tensor AlongAxis(const OpCall& call) {
  const Tensor& x = call.input(0);
  if (call.opset() >= 13) return kKernel(x, ResolveAxis(call.Int("axis", -1), x.rank()));
  const auto split = kernels::SplitAt(x.shape(), ResolveAxis(call.Int("axis", 1), x.rank()));
  return kKernel(x.Reshaped({split.outer, split.size * split.inner}), 1).Reshaped(x.shape());
}

constexpr OnnxOp kOps[] = {
    {"Celu", Celu},
    {"Clip", Clip},
    {"Elu", Elu},
    {"Gelu", Gelu},
    {"HardSigmoid", HardSigmoid},
    {"HardSwish", HardSwish},
    {"Hardmax", AlongAxis<Hardmax>},
    {"LeakyRelu", LeakyRelu},
    {"LogSoftmax", AlongAxis<kernels::LogSoftmax>},
    {"Mish", Mish},
    {"PRelu", PRelu},
    {"Selu", Selu},
    {"Shrink", Shrink},
    {"Softmax", AlongAxis<kernels::Softmax>},
    {"Softplus", Softplus},
    {"Swish", Swish},
    {"ThresholdedRelu", ThresholdedRelu},
    {"ai.onnx.ml.Binarizer", Binarizer},
};

}  // namespace

std::span<const OnnxOp> ActivationOps() { return kOps; }

}  // namespace onnxferry::ops
