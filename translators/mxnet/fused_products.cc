// The fused products of two activations: self-attention's, and batch_dot. Each takes its tensors
// first, and then their ranges if it is quantised.

#include <cmath>
#include <utility>

#include "frontend/mxnet/attrs/fused.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/quantized.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

struct Factor {
  Value data;
  RealRange range;
};

std::vector<Factor> Factors(std::span<const Value> inputs, size_t count, const FusedAttrs& attrs) {
  const size_t expected = attrs.quantized ? 3 * count : count;
  Require(inputs.size() == expected, "expected ", expected, " inputs, but found ", inputs.size());
  std::vector<Factor> factors(count);
  for (size_t i = 0; i < count; ++i) {
    factors[i].data = inputs[i];
    if (attrs.quantized) {
      RequireEightBits(inputs[i], "each tensor");
      factors[i].range = {inputs[count + 2 * i], inputs[count + 2 * i + 1]};
    } else {
      RequireFloat(inputs[i], "each tensor");
    }
  }
  return factors;
}

Value Multiply(const Factor& a, const Factor& b, const FusedAttrs& attrs) {
  return attrs.quantized ? MatMulInteger(a.data, b.data) : MatMul(a.data, b.data);
}

// The outputs for the products of a and b, over `divisor`. `sums_range` is what MXNet states for an
// int32 result.
Values Outputs(Value sums, const Factor& a, const Factor& b, const FusedAttrs& attrs, float divisor,
               const std::function<RealRange()>& sums_range) {
  if (!attrs.quantized) return {divisor == 1 ? sums : sums / divisor};
  if (attrs.OutputType() == kInt32) {
    return sums_range().With(divisor == 1 ? sums : Rescale(sums, 1 / divisor, kInt32));
  }
  const Value scale =
      ScaleOf(a.data.dtype(), a.range.Reach()) * ScaleOf(b.data.dtype(), b.range.Reach());
  if (attrs.enable_float_output) return {Cast(sums, kFloat32) * (1 / scale / divisor)};
  const RealRange range = RealRange::Calibrated(sums.builder(), attrs);
  return range.With(Rescale(sums, ScaleOf(kInt8, range.Reach()) / scale / divisor, kInt8));
}

enum Projection : std::uint8_t { kQueries, kKeys, kValues };

// [batch, head, time, feature]. MXNet 1.x packs [time, batch, head, projection, feature], and 2.0
// packs [batch, time, projection, head, feature].
Factor Heads(Factor packed, Projection projection, const FusedAttentionAttrs& attrs) {
  const Value x = packed.data;
  RequireRank(x, 3, "the projections");
  const Size features = x.size(2) / attrs.heads / 3;
  RequireEqual(x.size(2), features * attrs.heads * 3, "the width of the projections");
  const int64_t axis = attrs.is_mxnet2 ? 2 : 3;
  Sizes shape = {x.size(0), x.size(1), attrs.heads, features};
  shape.insert(shape.begin() + axis, 3);
  const Value one = Squeeze(Narrow(Reshape(x, shape), axis, int{projection}, 1), {axis});
  packed.data = Transpose(one, attrs.is_mxnet2 ? Ints{0, 2, 1, 3} : Ints{1, 2, 0, 3});
  return packed;
}

Values Scores(std::span<const Value> inputs, const FusedAttentionAttrs& attrs) {
  const Factor packed = Factors(inputs, 1, attrs)[0];
  const Factor queries = Heads(packed, kQueries, attrs);
  Factor keys = Heads(packed, kKeys, attrs);
  keys.data = MoveAxis(keys.data, 3, 2);
  const Sizes& shape = queries.data.shape();
  const float divisor = attrs.is_mxnet2 ? 1 : std::sqrt(static_cast<float>(shape[3].number()));
  Value sums = Multiply(queries, keys, attrs);
  if (!attrs.is_mxnet2) sums = Reshape(sums, {shape[0] * shape[1], shape[2], shape[2]});
  // MXNet forgets to work out this range.
  return Outputs(sums, queries, keys, attrs, divisor,
                 [&] { return RealRange::Symmetric(sums.builder().Scalar(kFloat32, 0)); });
}

Values WeightedValues(std::span<const Value> inputs, const FusedAttentionAttrs& attrs) {
  const std::vector<Factor> factors = Factors(inputs, 2, attrs);
  Factor weights = factors[attrs.is_mxnet2 ? 0 : 1];
  const Factor values = Heads(factors[attrs.is_mxnet2 ? 1 : 0], kValues, attrs);
  if (attrs.quantized) {
    RequireDType(weights.data, kUint8, "the attention");
    RequireDType(values.data, kInt8, "the projections");
  }
  const Size batch = values.data.size(0);
  const Size time = values.data.size(2);
  const Sizes by_head = {batch, attrs.heads, time, time};
  RequireShape(weights.data, attrs.is_mxnet2 ? by_head : Sizes{batch * attrs.heads, time, time},
               "the attention");
  weights.data = Reshape(weights.data, by_head);
  const Value by_time = Transpose(Multiply(weights, values, attrs),
                                  attrs.is_mxnet2 ? Ints{0, 2, 1, 3} : Ints{2, 0, 1, 3});
  const Value sums =
      Reshape(by_time, {by_time.size(0), by_time.size(1), Product(by_time.sizes(2))});
  return Outputs(sums, weights, values, attrs, 1, [&] {
    return ProductRange(values.range, weights.range, attrs.is_mxnet2 ? kInt8 : kUint8);
  });
}

Values FusedBatchDot(std::span<const Value> inputs, const FusedBatchDotAttrs& attrs) {
  std::vector<Factor> factors = Factors(inputs, 2, attrs);
  Factor& a = factors[0];
  Factor& b = factors[1];
  RequireRankAtLeast(a.data, 3, "the left operand");
  RequireRank(b.data, a.data.rank(), "the right operand");
  if (attrs.transpose_a) a.data = MoveAxis(a.data, -1, -2);
  if (attrs.transpose_b) b.data = MoveAxis(b.data, -1, -2);
  RequireEqual(b.data.sizes(0, -2), a.data.sizes(0, -2), "the batch axes");
  RequireEqual(b.data.size(-2), a.data.size(-1), "the inner size");
  return Outputs(Multiply(a, b, attrs), a, b, attrs, 1,
                 [&] { return ProductRange(b.range, a.range, a.data.dtype()); });
}

constexpr Translator kFusedProducts[] = {
    {"_sg_mkldnn_selfatt_qk", Bind<Scores>},
    {"_sg_mkldnn_selfatt_valatt", Bind<WeightedValues>},
    {"_sg_onednn_batch_dot", Bind<FusedBatchDot>},
    {"_sg_onednn_selfatt_qk", Bind<Scores>},
    {"_sg_onednn_selfatt_valatt", Bind<WeightedValues>},
};

}  // namespace

std::span<const Translator> FusedProductsTranslators() { return kFusedProducts; }

}  // namespace onnxferry::mxnet
