#pragma once

// The nodes that MXNet's oneDNN backend fuses. They compute in floats unless they are `quantized`.

#include <optional>
#include <span>

#include "frontend/mxnet/attrs/convolution.h"
#include "frontend/mxnet/attrs/normalization.h"
#include "frontend/mxnet/attrs/quantized.h"

namespace onnxferry::mxnet {

// A graph that applies one operator to its `arity` inputs, in the modes of `parent`.
SourceGraph GraphOfOperator(const SourceGraph& parent, const std::string& op, Attributes attributes,
                            int arity = 1);

struct FusedAttrs : ProductAttrs {
  bool quantized = false;
  bool is_mxnet2 = false;

  void Read(AttrReader& read) override;
};

struct FusedAttentionAttrs : FusedAttrs {
  int64_t heads = 1;

  void Read(AttrReader& read) override;
};

struct FusedBatchDotAttrs : FusedAttrs {
  bool transpose_a = false;
  bool transpose_b = false;

  void Read(AttrReader& read) override;
};

struct FusedActivation {
  SourceGraph graph;
  bool is_relu = false;  // Leaky or not.
  bool is_clip = false;
  bool never_negative = false;
};

// A convolution or a dense layer, and the steps that follow it, in this order. Their attributes are
// on the nodes of its subgraph.
struct FusedLayer : FusedAttrs {
  std::optional<ConvolutionAttrs> convolution;
  std::optional<FullyConnectedAttrs> dense;
  std::optional<BatchNormAttrs> norm;
  std::optional<FusedActivation> activation;
  bool with_sum = false;
  std::optional<FusedActivation> activation_after_sum;

  bool sums_its_data = false;      // The addend is the layer's own data, which is not repeated.
  bool has_float_weights = false;  // Otherwise they are int8, with ranges of their own.
  DType output_type = kFloat32;
  bool rounds_before_sum = false;  // Not MXNet's doing, but that of --fast-int8.

  bool no_bias() const { return convolution ? convolution->no_bias : dense->no_bias; }
  int64_t channels() const { return convolution ? convolution->num_filter : dense->num_hidden; }
};

FusedLayer ReadFusedConvolution(const SourceGraph& graph, const SourceNode& node);
FusedLayer ReadFusedDense(const SourceGraph& graph, const SourceNode& node);

// A fused layer's inputs by name. Those that it lacks are left undefined.
template <typename Operand, typename Range>
struct FusedInputs {
  Operand data, weight, bias, gamma, beta, mean, variance, addend;
  Range data_range, weight_range, bias_range, addend_range;

  FusedInputs(const FusedLayer& layer, std::span<const Operand> inputs) {
    size_t used = 0;
    const auto take = [&](auto&... fields) {
      Require(used + sizeof...(fields) <= inputs.size(), "too few inputs: found ", inputs.size());
      ((fields = inputs[used++]), ...);
    };
    const bool own_addend = layer.with_sum && !layer.sums_its_data;
    take(data, weight);
    if (!layer.no_bias()) take(bias);
    if (layer.norm) take(gamma, beta, mean, variance);
    if (own_addend) take(addend);
    if (layer.quantized) {
      take(data_range.min, data_range.max);
      if (!layer.has_float_weights) take(weight_range.min, weight_range.max);
      if (!layer.has_float_weights && bias.defined()) take(bias_range.min, bias_range.max);
      const bool float_addend = layer.dense && layer.enable_float_output;
      if (own_addend && !float_addend) take(addend_range.min, addend_range.max);
    }
    Require(used == inputs.size(), "too many inputs: found ", inputs.size());
    if (layer.with_sum && layer.sums_its_data) {
      addend = data;
      addend_range = data_range;
    }
  }
};

}  // namespace onnxferry::mxnet
