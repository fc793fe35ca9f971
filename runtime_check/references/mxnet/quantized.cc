// The operators on quantised tensors.

#include "runtime_check/references/mxnet/common/quantized.h"

#include <algorithm>
#include <cmath>

#include "frontend/mxnet/attrs/activation.h"
#include "frontend/mxnet/attrs/fused.h"
#include "frontend/mxnet/attrs/joining.h"
#include "runtime_check/kernels/convolution.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/pooling.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/expect.h"
#include "runtime_check/references/mxnet/common/window.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

// Runs an ordinary operator on all inputs but the range, which it copies.
Tensors CopyingRange(const ReferenceCall& call, const std::string& op) {
  Require(call.inputs.size() > 2, "too few inputs: found ", call.inputs.size());
  const int arity = std::ssize(call.inputs) - 2;
  const Tensors plain = call.context.Run(
      GraphOfOperator(call.graph, op, call.node.attributes, arity), call.inputs.first(arity));
  return {plain[0], call.inputs[arity], call.inputs[arity + 1]};
}

Tensors Activation(const Tensor& q, const Tensor& min, const Tensor& max, const ActivationAttrs&) {
  return {kernels::Maximum(q, Tensor::Zeros(q.dtype(), {})).As(kInt8), min, max};
}

Tensors Pooling(const Tensor& q, const Tensor& min, const Tensor& max, const PoolingAttrs& attrs) {
  const kernels::Window window = WindowOver(q, attrs);
  if (attrs.pool_type == PoolingAttrs::Type::kMax) return {kernels::MaxPool(q, window), min, max};
  using enum kernels::Divisor;
  const Tensor mean =
      kernels::AveragePool(q.As(kFloat32), window, attrs.count_include_pad ? kKernel : kImage);
  return {Reorder(mean, 1, q.dtype()), min, max};
}

Agreement PoolingAgreement(const SourceGraph& graph, const SourceNode& node) {
  const bool selects = ReadAttrs<PoolingAttrs>(graph, node).pool_type == PoolingAttrs::Type::kMax;
  return selects ? kExact : kQuantized;
}

Tensors Concat(std::span<const Tensor> inputs, const ConcatAttrs& attrs) {
  const size_t count = inputs.size() / 3;
  Require(count > 0, "too few inputs: found ", inputs.size());
  const std::span<const Tensor> ends = inputs.subspan(count);
  float least = 0;
  float most = 0;
  bool is_signed = false;
  for (size_t i = 0; i < count; ++i) {
    least = std::min(least, ends[2 * i].Item<float>());
    most = std::max(most, ends[2 * i + 1].Item<float>());
    is_signed |= inputs[i].dtype() == kInt8;
  }
  const MinMax range = MinMax::Of(least, most);
  const DType dtype = is_signed ? kInt8 : kUint8;
  Tensors parts;
  for (size_t i = 0; i < count; ++i) {
    const float scale = QuantizeScale(inputs[i], {ends[2 * i], ends[2 * i + 1]});
    parts.push_back(Reorder(inputs[i], QuantizeScale(dtype, range.MaxAbs()) / scale, dtype));
  }
  return range.After(kernels::Concat(parts, CheckedAxis(attrs.dim.value_or(0), parts[0].rank())));
}

Tensors Add(const Tensor& a, const Tensor& b, const Tensor& a_min, const Tensor& a_max,
            const Tensor& b_min, const Tensor& b_max, const CalibrationAttrs& attrs) {
  Tensor terms[] = {a, b};
  const float max_abs[] = {MinMax{a_min, a_max}.MaxAbs(), MinMax{b_min, b_max}.MaxAbs()};
  const bool same_type = a.dtype() == b.dtype();
  DType dtype = kInt32;
  MinMax range = MinMax::Around(max_abs[0] + max_abs[1]);
  if (attrs.calibrated()) {
    dtype = same_type ? a.dtype() : kInt8;
    range = MinMax::Of(attrs);
  }
  for (int i : {0, 1}) {
    const float own_range = QuantizedRange(terms[i].dtype());
    const float scale = attrs.calibrated()
                            ? QuantizedRange(dtype) / range.MaxAbs() / (own_range / max_abs[i])
                            : max_abs[i] * kInt32Range / (range.MaxAbs() * own_range);
    const bool made_signed = !same_type && terms[i].dtype() == kUint8;
    terms[i] = Reorder(terms[i], scale, made_signed ? kInt8 : kFloat32).As(kFloat32);
  }
  return range.After(Reorder(kernels::Add(terms[0], terms[1]), 1, dtype));
}

Tensors Multiply(const Tensor& a, const Tensor& b, const Tensor& a_min, const Tensor& a_max,
                 const Tensor& b_min, const Tensor& b_max, const ProductAttrs& attrs) {
  const Tensor products = kernels::Multiply(a.As(kInt32), b.As(kInt32));
  const float a_scale = QuantizeScale(a, {a_min, a_max});
  const float b_scale = QuantizeScale(b, {b_min, b_max});
  if (attrs.enable_float_output) return {Times(products, 1.0 / a_scale / b_scale)};
  if (!attrs.calibrated()) {
    return RangeForMultiplication({a_min, a_max}, {b_min, b_max}, kInt8).After(products);
  }
  const MinMax range = MinMax::Of(attrs);
  const float scale = QuantizeScale(kInt8, range.MaxAbs()) / a_scale / b_scale;
  return range.After(Times(products, scale).As(kInt8));
}

Tensors BatchNorm(Tensor q, const Tensor& gamma, const Tensor& beta, const Tensor& mean,
                  const Tensor& variance, const Tensor& min, const Tensor& max,
                  const BatchNormAttrs& norm, const CalibrationAttrs& attrs) {
  for (const Tensor& each : {gamma, beta, mean, variance}) {
    ExpectShape(each, {q.size(1)}, "each vector");
  }
  if (q.dtype() == kUint8) q = Reorder(q, QuantizedRange(kInt8) / QuantizedRange(kUint8), kInt8);
  const MinMax range = MinMax::Of(attrs);
  const float max_abs_data = MinMax{min, max}.MaxAbs();
  const float max_abs_output = range.MaxAbs();
  std::vector<float> weights = gamma.ToVector<float>();
  std::vector<float> shifts = beta.ToVector<float>();
  for (size_t c = 0; c < weights.size(); ++c) {
    const float invstd = 1.0 / std::sqrt(variance.values<float>()[c] + norm.eps);
    shifts[c] = (shifts[c] - mean.values<float>()[c] * weights[c] * invstd) *
                QuantizedRange(kInt8) / max_abs_output;
    weights[c] = weights[c] * invstd * max_abs_data / max_abs_output;
    weights[c] /= std::sqrt(1 + static_cast<float>(norm.eps));  // oneDNN's own epsilon.
  }
  const Shape line = kernels::WithSize(Shape(q.rank(), 1), 1, q.size(1));
  const Tensor scaled = kernels::Multiply(q.As(kFloat32), Tensor::Of(line, weights));
  return range.After(Reorder(kernels::Add(scaled, Tensor::Of(line, shifts)), 1, kInt8));
}

// The ranges of a layer's data, weight and bias, which follow those.
std::vector<MinMax> RangesOf(std::span<const Tensor> inputs, bool no_bias) {
  const size_t count = no_bias ? 2 : 3;
  Require(inputs.size() == 3 * count, "expected ", 3 * count, " inputs");
  std::vector<MinMax> ranges;
  for (size_t i = count; i < inputs.size(); i += 2) ranges.push_back({inputs[i], inputs[i + 1]});
  return ranges;
}

Tensors Convolution(std::span<const Tensor> inputs, const ConvolutionAttrs& attrs) {
  const std::vector<MinMax> ranges = RangesOf(inputs, attrs.no_bias);
  const Tensor bias = attrs.no_bias ? Tensor() : inputs[2].As(kInt32);
  const Tensor sums =
      kernels::Convolve(inputs[0], inputs[1], bias, WindowOver(inputs[0], attrs), attrs.num_group);
  return RangeForMultiplication(ranges[0], ranges[1], kInt8).After(sums);
}

Tensors FullyConnected(std::span<const Tensor> inputs, const FullyConnectedAttrs& attrs) {
  const std::vector<MinMax> ranges = RangesOf(inputs, attrs.no_bias);
  const Tensor& x = inputs[0];
  const Tensor& weight = inputs[1];
  Tensor bias;
  if (!attrs.no_bias) {
    const float rescale = QuantizeScale(x, ranges[0]) * QuantizeScale(weight, ranges[1]) *
                          ranges[2].MaxAbs() / QuantizedRange(kInt8);
    bias = Times(inputs[2], rescale).As(kInt32);
  }
  const Tensor rows = attrs.flatten ? x.Reshaped({x.size(0), weight.size(1)}) : x;
  return RangeForMultiplication(ranges[0], ranges[1], x.dtype())
      .After(kernels::Linear(rows, weight, bias));
}

constexpr Reference kQuantizedOperators[] = {
    {"_contrib_quantized_act", Bind<Activation>, kExact},
    {"_contrib_quantized_batch_norm", Bind<BatchNorm>, kQuantized},
    {"_contrib_quantized_concat", Bind<Concat>, kQuantized},
    {"_contrib_quantized_conv", Bind<Convolution>, kRounded},
    {"_contrib_quantized_elemwise_add", Bind<Add>, kQuantized},
    {"_contrib_quantized_elemwise_mul", Bind<Multiply>, kQuantized},
    {"_contrib_quantized_embedding",
     [](const ReferenceCall& call) { return CopyingRange(call, "Embedding"); }, kExact},
    {"_contrib_quantized_flatten",
     [](const ReferenceCall& call) { return CopyingRange(call, "Flatten"); }, kExact},
    {"_contrib_quantized_fully_connected", Bind<FullyConnected>, kQuantized},
    {"_contrib_quantized_pooling", Bind<Pooling>, kQuantized, PoolingAgreement},
    {"_contrib_quantized_reshape",
     [](const ReferenceCall& call) { return CopyingRange(call, "Reshape"); }, kExact},
    {"_contrib_quantized_transpose",
     [](const ReferenceCall& call) { return CopyingRange(call, "transpose"); }, kExact},
    {"_npx_quantized_reshape",
     [](const ReferenceCall& call) { return CopyingRange(call, "_npx_reshape"); }, kExact},
    {"_npx_quantized_transpose",
     [](const ReferenceCall& call) { return CopyingRange(call, "_npi_transpose"); }, kExact},
};

}  // namespace

std::span<const Reference> QuantizedReferences() { return kQuantizedOperators; }

}  // namespace onnxferry::mxnet
