// The fused products of two activations: self-attention's, and batch_dot.

#include <cmath>

#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/fused.h"
#include "runtime_check/references/mxnet/common/quantized.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

// The scales of a matrix product's operands, and the range that it states for int32.
struct MatMulScales {
  float a = 1;
  float b = 1;
  MinMax sums_range;
};

Tensors ScaledProduct(const Tensor& product, const MatMulScales& scales, const FusedAttrs& attrs,
                      float divisor = 1) {
  if (!attrs.quantized || attrs.enable_float_output) {
    return {Times(product, 1 / (scales.a * scales.b) / divisor)};
  }
  if (!attrs.calibrated()) {
    return scales.sums_range.After(divisor == 1 ? product : Reorder(product, 1 / divisor, kInt32));
  }
  const MinMax range = MinMax::Of(attrs);
  const float scale = QuantizeScale(kInt8, range.MaxAbs()) / (scales.a * scales.b) / divisor;
  return range.After(Reorder(product, scale, kInt8));
}

MinMax RangeAt(std::span<const Tensor> ends, size_t index) {
  Require(ends.size() >= 2 * index + 2, "a range is missing");
  return {ends[2 * index], ends[2 * index + 1]};
}

// Of the queries (0), the keys (1) or the values (2): [sequences, heads, length, head size].
Tensor Projection(const Tensor& qkv, int which, const FusedAttentionAttrs& attrs) {
  const int64_t head_size = qkv.size(2) / 3 / attrs.heads;
  if (attrs.is_mxnet2) {
    const Tensor all = qkv.Reshaped({qkv.size(0), qkv.size(1), 3, attrs.heads, head_size});
    return kernels::MoveAxis(kernels::Pick(all, 2, which), 2, 1);
  }
  const Tensor all = qkv.Reshaped({qkv.size(0), qkv.size(1), attrs.heads, 3, head_size});
  return kernels::MoveAxis(kernels::Pick(all, 3, which), 0, 2);
}

Tensors QueriesByKeys(const Tensor& qkv, std::span<const Tensor> ends,
                      const FusedAttentionAttrs& attrs) {
  const Tensor queries = Projection(qkv, 0, attrs);
  const Tensor scores = kernels::MatMul(queries, Projection(qkv, 1, attrs), {.b = true});
  const float scale = attrs.quantized ? QuantizeScale(qkv, RangeAt(ends, 0)) : 1;
  const MatMulScales scales = {scale, scale, MinMax::Around(0)};
  if (attrs.is_mxnet2) return ScaledProduct(scores, scales, attrs);
  return ScaledProduct(scores.Reshaped({qkv.size(1) * attrs.heads, qkv.size(0), qkv.size(0)}),
                       scales, attrs, std::sqrt(static_cast<float>(queries.size(3))));
}

Tensors AttentionByValues(const Tensor& first, const Tensor& second, std::span<const Tensor> ends,
                          const FusedAttentionAttrs& attrs) {
  const Tensor& attention = attrs.is_mxnet2 ? first : second;
  const Tensor& qkv = attrs.is_mxnet2 ? second : first;
  const Tensor values = Projection(qkv, 2, attrs);
  const Tensor by_head = kernels::MatMul(
      attention.Reshaped(kernels::WithSize(values.shape(), 3, values.size(2))), values);
  const Tensor merged = kernels::MoveAxis(by_head, 2, attrs.is_mxnet2 ? 1 : 0)
                            .Reshaped({qkv.size(0), qkv.size(1), qkv.size(2) / 3});
  if (!attrs.quantized) return {merged};
  const MinMax a = RangeAt(ends, 0);
  const MinMax b = RangeAt(ends, 1);
  return ScaledProduct(merged,
                       {QuantizeScale(first, a), QuantizeScale(second, b),
                        RangeForMultiplication(a, b, second.dtype())},
                       attrs);
}

Tensors BatchDot(const Tensor& lhs, const Tensor& rhs, std::span<const Tensor> ends,
                 const FusedBatchDotAttrs& attrs) {
  const Tensor product = kernels::MatMul(lhs, rhs, {attrs.transpose_a, attrs.transpose_b});
  if (!attrs.quantized) return {product};
  const MinMax a = RangeAt(ends, 0);
  const MinMax b = RangeAt(ends, 1);
  return ScaledProduct(
      product,
      {QuantizeScale(lhs, a), QuantizeScale(rhs, b), RangeForMultiplication(b, a, lhs.dtype())},
      attrs);
}

constexpr Reference kFusedProducts[] = {
    {"_sg_mkldnn_selfatt_qk", Bind<QueriesByKeys>, kSummed, AgreementOfFused},
    {"_sg_mkldnn_selfatt_valatt", Bind<AttentionByValues>, kSummed, AgreementOfFused},
    {"_sg_onednn_batch_dot", Bind<BatchDot>, kSummed, AgreementOfFused},
    {"_sg_onednn_selfatt_qk", Bind<QueriesByKeys>, kSummed, AgreementOfFused},
    {"_sg_onednn_selfatt_valatt", Bind<AttentionByValues>, kSummed, AgreementOfFused},
};

}  // namespace

std::span<const Reference> FusedProductsReferences() { return kFusedProducts; }

}  // namespace onnxferry::mxnet
