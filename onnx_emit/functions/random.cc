#include "onnx_emit/functions/random.h"

#include <cmath>
#include <numbers>

#include "core/vectors.h"
#include "onnx_emit/functions.h"
#include "onnx_emit/layers.h"

namespace onnxferry {
namespace {

// From this opset on, the only random operator that ONNX Runtime has a kernel for is Dropout.
constexpr int kFirstOpsetWithoutSamplers = 22;

Value Sampled(std::string_view op, Builder& builder, DType dtype, const Sizes& shape) {
  return Emit(op, {Full(builder, dtype, shape, 0)}, {}, shape);
}

// Tosses a coin for each binary digit. The least digit comes first, since ONNX Runtime's first toss
// hardly changes from one run to the next.
Value UniformFromCoins(Builder& builder, DType dtype, Sizes shape) {
  const double step = Epsilon(dtype);
  std::vector<double> worths(-std::ilogb(step));
  for (size_t digit = 0; digit < worths.size(); ++digit) worths[digit] = std::ldexp(step, digit);
  shape.emplace_back(worths.size());
  const Value digits = Cast(RandomMask(builder, shape, 0.5), dtype);
  return ReduceSum(digits * builder.Constant(Tensor::Vector(worths).As(dtype)), {-1}) + step / 2;
}

// A normal draw from two uniform ones.
Value BoxMuller(Value u, Value v) { return Sqrt(-2 * Log(u)) * Sin(2 * std::numbers::pi * v); }

}  // namespace

// Of the random operators, ONNX Runtime has only Dropout at every opset.
Value RandomMask(Builder& builder, const Sizes& shape, float ratio) {
  if (ratio >= 1) return Full(builder, kBool, shape, 0);
  const Values inputs = {Full(builder, kFloat32, shape, 1), builder.Scalar(kFloat32, ratio),
                         /*training_mode=*/builder.Scalar(kBool, 1)};
  return EmitMany("Dropout", inputs, 2, {}, {shape, shape})[1];
}

Value RandomUniform(Builder& builder, DType dtype, const Sizes& shape) {
  if (builder.opset() >= kFirstOpsetWithoutSamplers) return UniformFromCoins(builder, dtype, shape);
  const double margin = Epsilon(dtype) / 2;
  return Clip(Sampled("RandomUniformLike", builder, dtype, shape), margin, 1 - margin);
}

Value RandomNormal(Builder& builder, DType dtype, const Sizes& shape) {
  if (builder.opset() < kFirstOpsetWithoutSamplers) {
    return Sampled("RandomNormalLike", builder, dtype, shape);
  }
  // One draw of pairs: ONNX Runtime's successive draws are related.
  Sizes pairs = shape;
  pairs.emplace_back(2);
  const Values halves = Split(RandomUniform(builder, dtype, pairs), -1, {1, 1});
  return Squeeze(BoxMuller(halves[0], halves[1]), {-1});
}

// Marsaglia and Tsang's method. It accepts 95% of its candidates or more, so the first accepted one
// of eight is all but certain to exist.
Value RandomGamma(Value concentration, const Sizes& shape) {
  constexpr int64_t kCandidates = 8;
  Builder& builder = concentration.builder();
  const DType dtype = concentration.dtype();
  // One draw serves all purposes, since ONNX Runtime's successive draws are related.
  const Values uniform = Split(RandomUniform(builder, dtype, Joined(shape, {3 * kCandidates + 1})),
                               -1, {kCandidates, kCandidates, kCandidates, 1});
  const Value a = Unsqueeze(concentration, {-1});
  const Value d = a + 2.0 / 3;
  const Value x = BoxMuller(uniform[0], uniform[1]);
  const Value root = 1 + x / Sqrt(9 * d);
  const Value v = root * root * root;
  const Value accepted = Log(uniform[2]) < x * x / 2 + d * (1 - v + Log(v));
  const Value chosen = GatherElements(d * v, ArgMax(Cast(accepted, kInt32), -1, true), -1);
  // That has a concentration of a + 1, since the method needs 1 or more.
  return Squeeze(chosen * Pow(uniform[3], 1 / a), {-1});
}

}  // namespace onnxferry
