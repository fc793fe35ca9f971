// The operators on quantised tensors. Each takes its tensors first, and then their ranges.

#include "translators/mxnet/common/quantized.h"

#include <cmath>

#include "frontend/mxnet/attrs/activation.h"
#include "frontend/mxnet/attrs/fused.h"
#include "frontend/mxnet/attrs/joining.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/window.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Applies an ordinary operator to the integers, and keeps their range.
Values InSameRange(const TranslatorCall& call, const std::string& op, int arity = 1) {
  Require(std::ssize(call.inputs) == arity + 2, "expected ", arity + 2, " inputs, but found ",
          call.inputs.size());
  RequireEightBits(call.inputs[arity - 1], "the quantised tensor");
  const SourceGraph plain = GraphOfOperator(call.graph, op, call.node.attributes, arity);
  return {call.context.Inline(plain, call.inputs.first(arity))[0], call.inputs[arity],
          call.inputs[arity + 1]};
}

// The result is int8, so uint8 data wraps around.
Values Rectify(Value q, Value min, Value max, const ActivationAttrs& attrs) {
  RequireEightBits(q, "the data");
  Require(attrs.act_type == ActivationAttrs::Type::kRelu, "act_type must be relu");
  return {q.dtype() == kInt8 ? Maximum(q, 0) : Cast(q, kInt8), min, max};
}

Values PoolIntegers(Value q, Value min, Value max, const PoolingAttrs& attrs) {
  using enum PoolingAttrs::Type;
  RequireEightBits(q, "the data");
  RequireRankAtLeast(q, 4, "the data");
  Require(!attrs.channels_last, "the layout must have channels first");
  Require(attrs.pool_type == kMax || attrs.pool_type == kAverage, "pool_type must be max or avg");
  q = ChannelsFirst(q, attrs, "the data");
  const Window window = attrs.global_pool ? Window() : PoolingWindow(q, attrs);
  if (attrs.pool_type == kMax) {
    const Ints image = AxisRange(2, q.rank());
    return {attrs.global_pool ? ReduceMax(q, image, /*keepdims=*/true) : MaxPool(q, window), min,
            max};
  }
  const Value x = Cast(q, kFloat32);
  const Divisor divisor = attrs.count_include_pad ? Divisor::kKernel : Divisor::kImage;
  const Value mean = attrs.global_pool ? GlobalAveragePool(x) : AveragePool(x, window, divisor);
  return {RoundTo(mean, q.dtype()), min, max};
}

// The result's range covers those of all parts.
Values Join(std::span<const Value> inputs, const ConcatAttrs& attrs) {
  Require(!inputs.empty() && inputs.size() % 3 == 0, "expected a range for each part");
  const size_t count = inputs.size() / 3;
  const auto range_of = [&](size_t i) {
    return RealRange{inputs[count + 2 * i], inputs[count + 2 * i + 1]};
  };
  const Value zero = Full(inputs[0].builder(), kFloat32, {1}, 0);
  RealRange whole = {zero, zero};
  DType dtype = kUint8;
  for (size_t i = 0; i < count; ++i) {
    RequireEightBits(inputs[i], "each part");
    if (inputs[i].dtype() == kInt8) dtype = kInt8;
    whole = {Minimum(whole.min, range_of(i).min), Maximum(whole.max, range_of(i).max)};
  }
  Values parts;
  for (size_t i = 0; i < count; ++i) {
    const Value part = inputs[i];
    const Value factor = ScaleOf(dtype, whole.Reach()) / ScaleOf(part.dtype(), range_of(i).Reach());
    const std::optional<Tensor> known = factor.data();
    const bool fits = part.dtype() == dtype && known && known->Item<float>() == 1;
    parts.push_back(fits ? part : Rescale(part, factor, dtype));
  }
  Require(attrs.dim.has_value(), "dim must be an axis");
  return whole.With(Concat(parts, *attrs.dim));
}

Values AddIntegers(Value a, Value b, Value a_min, Value a_max, Value b_min, Value b_max,
                   const CalibrationAttrs& attrs) {
  RequireEightBits(a, "the left operand");
  RequireEightBits(b, "the right operand");
  RequireShape(b, a.shape(), "the right operand");
  const bool mixed = a.dtype() != b.dtype();
  const DType narrow = mixed ? kInt8 : a.dtype();
  const DType dtype = attrs.calibrated() ? narrow : kInt32;
  const Value a_reach = RealRange{a_min, a_max}.Reach();
  const Value b_reach = RealRange{b_min, b_max}.Reach();
  const RealRange range = attrs.calibrated() ? RealRange::Calibrated(a.builder(), attrs)
                                             : RealRange::Symmetric(a_reach + b_reach);
  const auto term = [&](Value q, Value reach) {
    const double steps = StepsOf(q.dtype());
    const Value factor = attrs.calibrated() ? StepsOf(dtype) / range.Reach() / (steps / reach)
                                            : reach * kInt32Steps / (range.Reach() * steps);
    // Beside int8, MXNet first brings uint8 to the result's scale, but saturates it as int8.
    if (mixed && q.dtype() == kUint8) return Cast(Rescale(q, factor, kInt8), kFloat32);
    return Cast(q, kFloat32) * factor;
  };
  return range.With(RoundTo(term(a, a_reach) + term(b, b_reach), dtype));
}

// MXNet's own kernel truncates, and wraps around.
Values MultiplyIntegers(Value a, Value b, Value a_min, Value a_max, Value b_min, Value b_max,
                        const ProductAttrs& attrs) {
  RequireDType(a, kInt8, "the left operand");
  RequireDType(b, kInt8, "the right operand");
  RequireShape(b, a.shape(), "the right operand");
  const RealRange a_range = {a_min, a_max};
  const RealRange b_range = {b_min, b_max};
  const Value product = Cast(a, kInt32) * Cast(b, kInt32);
  if (attrs.OutputType() == kInt32) return ProductRange(a_range, b_range, kInt8).With(product);
  const auto at_scale = [&](const Operand& scale) {
    return Cast(product, kFloat32) *
           (Div(scale, ScaleOf(kInt8, a_range.Reach())) / ScaleOf(kInt8, b_range.Reach()));
  };
  if (attrs.enable_float_output) return {at_scale(1)};
  const RealRange range = RealRange::Calibrated(a.builder(), attrs);
  return range.With(Cast(Cast(at_scale(ScaleOf(kInt8, range.Reach())), kInt32), kInt8));
}

// MXNet ignores fix_gamma here, and has oneDNN normalise once more, by a variance of 1.
Values Normalize(Value q, Value gamma, Value beta, Value mean, Value variance, Value min, Value max,
                 const BatchNormAttrs& norm, const CalibrationAttrs& attrs) {
  RequireEightBits(q, "the data");
  RequireRankAtLeast(q, 2, "the data");
  Require(q.Axis(norm.axis) == 1, "axis must be 1, but is ", norm.axis);
  for (Value vector : {gamma, beta, mean, variance}) {
    RequireShape(vector, {q.size(1)}, "each vector");
  }
  if (q.dtype() == kUint8) q = Rescale(q, StepsOf(kInt8) / StepsOf(kUint8), kInt8);
  const RealRange range = RealRange::Calibrated(q.builder(), attrs);
  const Value inverse = Cast(1 / Sqrt(Cast(variance, kFloat64) + norm.eps), kFloat32);
  const Value factor = gamma * inverse * RealRange{min, max}.Reach() / range.Reach() /
                       std::sqrt(1 + static_cast<float>(norm.eps));
  const Value shift = (beta - mean * gamma * inverse) * StepsOf(kInt8) / range.Reach();
  return range.With(
      RoundTo(Cast(q, kFloat32) * AlongAxis(factor, q, 1) + AlongAxis(shift, q, 1), kInt8));
}

// The inputs of a convolution or a dense layer whose weights are int8.
struct IntegerLayer {
  Value data;
  Value weight;
  Value bias;
  RealRange data_range;
  RealRange weight_range;
  RealRange bias_range;

  IntegerLayer(std::span<const Value> inputs, bool no_bias, int64_t channels) {
    const size_t count = no_bias ? 2 : 3;
    Require(inputs.size() == 3 * count, "expected ", 3 * count, " inputs, but found ",
            inputs.size());
    data = inputs[0];
    weight = inputs[1];
    RequireEightBits(data, "the data");
    RequireDType(weight, kInt8, "the weight");
    data_range = {inputs[count], inputs[count + 1]};
    weight_range = {inputs[count + 2], inputs[count + 3]};
    if (no_bias) return;
    bias = CheckedBias(inputs[2], no_bias, channels);
    RequireDType(bias, kInt8, "the bias");
    bias_range = {inputs[count + 4], inputs[count + 5]};
  }
};

// MXNet adds the bias whatever its range, and states the range that int8 data would give.
Values ConvolveIntegers(std::span<const Value> inputs, const ConvolutionAttrs& attrs) {
  const IntegerLayer layer(inputs, attrs.no_bias, attrs.num_filter);
  Require(!attrs.channels_last, "the layout must have channels first");
  const Value x = ChannelsFirst(layer.data, attrs, "the data");
  const Value weight = ChannelsFirst(layer.weight, attrs, "the weight");
  Value sums = ConvInteger(x, weight, ConvolutionWindow(x, weight, attrs), attrs.num_group);
  if (layer.bias.defined()) sums = sums + AlongAxis(Cast(layer.bias, kInt32), sums, 1);
  return ProductRange(layer.data_range, layer.weight_range, kInt8).With(sums);
}

Values DenseIntegers(std::span<const Value> inputs, const FullyConnectedAttrs& attrs) {
  const IntegerLayer layer(inputs, attrs.no_bias, attrs.num_hidden);
  const DType dtype = layer.data.dtype();
  const Value features = DenseFeatures(layer.data, layer.weight, attrs);
  Value sums = MatMulInteger(features, Transpose(layer.weight, {1, 0}));
  if (layer.bias.defined()) {
    const Value factor = ScaleOf(dtype, layer.data_range.Reach()) *
                         ScaleOf(kInt8, layer.weight_range.Reach()) * layer.bias_range.Reach() /
                         StepsOf(kInt8);
    sums = sums + Cast(Cast(layer.bias, kFloat32) * factor, kInt32);
  }
  return ProductRange(layer.data_range, layer.weight_range, dtype).With(sums);
}

constexpr Translator kQuantizedOperators[] = {
    {"_contrib_quantized_act", Bind<Rectify>},
    {"_contrib_quantized_batch_norm", Bind<Normalize>},
    {"_contrib_quantized_concat", Bind<Join>},
    {"_contrib_quantized_conv", Bind<ConvolveIntegers>},
    {"_contrib_quantized_elemwise_add", Bind<AddIntegers>},
    {"_contrib_quantized_elemwise_mul", Bind<MultiplyIntegers>},
    {"_contrib_quantized_embedding",
     [](const TranslatorCall& call) { return InSameRange(call, "Embedding", 2); }},
    {"_contrib_quantized_flatten",
     [](const TranslatorCall& call) { return InSameRange(call, "Flatten"); }},
    {"_contrib_quantized_fully_connected", Bind<DenseIntegers>},
    {"_contrib_quantized_pooling", Bind<PoolIntegers>},
    {"_contrib_quantized_reshape",
     [](const TranslatorCall& call) { return InSameRange(call, "Reshape"); }},
    {"_contrib_quantized_transpose",
     [](const TranslatorCall& call) { return InSameRange(call, "transpose"); }},
    {"_npx_quantized_reshape",
     [](const TranslatorCall& call) { return InSameRange(call, "_npx_reshape"); }},
    {"_npx_quantized_transpose",
     [](const TranslatorCall& call) { return InSameRange(call, "_npi_transpose"); }},
};

}  // namespace

std::span<const Translator> QuantizedTranslators() { return kQuantizedOperators; }

}  // namespace onnxferry::mxnet
