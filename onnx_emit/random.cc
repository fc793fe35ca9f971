#include "onnx_emit/random.h"

#include <cmath>
#include <numbers>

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

}  // namespace

Value RandomUniform(Builder& builder, DType dtype, const Sizes& shape) {
  if (builder.opset() >= kFirstOpsetWithoutSamplers) return UniformFromCoins(builder, dtype, shape);
  const double margin = Epsilon(dtype) / 2;
  return Clip(Sampled("RandomUniformLike", builder, dtype, shape), margin, 1 - margin);
}

Value RandomNormal(Builder& builder, DType dtype, const Sizes& shape) {
  if (builder.opset() < kFirstOpsetWithoutSamplers) {
    return Sampled("RandomNormalLike", builder, dtype, shape);
  }
  // Box and Muller's transform, on one draw of pairs: ONNX Runtime's successive draws are related.
  Sizes pairs = shape;
  pairs.emplace_back(2);
  const Values halves = Split(RandomUniform(builder, dtype, pairs), -1, {1, 1});
  return Squeeze(Sqrt(-2 * Log(halves[0])) * Sin(2 * std::numbers::pi * halves[1]), {-1});
}

}  // namespace onnxferry
