#include "frontend/mxnet/parameter_types.h"

#include <cmath>

#include "frontend/mxnet/node_facts.h"

namespace onnxferry::mxnet {
namespace {

Dim SizeAttribute(const SourceNode& layer, std::string_view name) {
  const auto size = AttributeOr<int64_t>(layer, name, 0);
  return size > 0 ? Dim(size) : Dim();
}

// Sizes come from the file, so they are multiplied in doubles, which are exact within the limit.
Dim WithinLimit(double size) {
  Require(std::abs(size) <= kMaxElements, "a parameter of ", size, " elements is past the limit");
  return static_cast<int64_t>(size);
}

Dim Times(const Dim& a, const Dim& b) {
  return a.known() && b.known() ? WithinLimit(static_cast<double>(a.size) * b.size) : Dim();
}

Dim PerGroup(const Dim& channels, const SourceNode& layer) {
  const auto groups = AttributeOr<int64_t>(layer, "num_group", 1);
  return channels.known() && groups > 0 ? Dim(channels.size / groups) : Dim();
}

Dims ConvolutionWeight(const SourceNode& layer, const Dims& data) {
  const bool channels_last = AttributeOr<std::string>(layer, "layout", "").ends_with('C');
  const Dim in = SizeAlong(data, channels_last ? -1 : 1);
  const Dim out = SizeAttribute(layer, "num_filter");
  const bool transposed = layer.op == "Deconvolution";
  const Ints kernel = AttributeOr(layer, "kernel", Ints());
  Dims dims = {transposed ? in : out};
  dims.insert(dims.end(), kernel.begin(), kernel.end());
  dims.insert(channels_last ? dims.end() : dims.begin() + 1,
              PerGroup(transposed ? out : in, layer));
  return dims;
}

Dim FeatureCount(const SourceNode& layer, const Dims& data) {
  if (data.empty() || !AttributeOr(layer, "flatten", true)) return SizeAlong(data, -1);
  Dim count = 1;
  for (const Dim& dim : std::span(data).subspan(1)) count = Times(count, dim);
  return count;
}

// The length of the one vector that holds all of a fused RNN's weights and biases.
Dim PackedRnnSize(const SourceNode& layer, const Dims& data) {
  const Dim features = SizeAlong(data, 2);
  if (!features.known()) return {};
  const auto mode = AttributeOr<std::string>(layer, "mode", "");
  const int64_t gates = mode == "lstm" ? 4 : mode == "gru" ? 3 : 1;
  const int64_t directions = AttributeOr(layer, "bidirectional", false) ? 2 : 1;
  const double layers = AttributeOr<int64_t>(layer, "num_layers", 1);
  const double hidden = AttributeOr<int64_t>(layer, "state_size", 0);
  const double projected = AttributeOr<int64_t>(layer, "projection_size", 0);
  const double output = projected > 0 ? projected : hidden;
  const auto per_direction = [&](double input) {
    return gates * hidden * (input + output + 2) + hidden * projected;
  };
  return WithinLimit(directions * (per_direction(features.size) +
                                   (layers - 1) * per_direction(directions * output)));
}

std::optional<Dims> ParameterDims(const SourceNode& layer, int slot, const Dims& data,
                                  int64_t mxnet_version) {
  if (const std::optional<int> weight = ConvolutionWeightSlot(layer)) {
    return slot == *weight ? ConvolutionWeight(layer, data)
                           : Dims{SizeAttribute(layer, "num_filter")};
  }
  if (layer.op == "FullyConnected") {
    const Dim out = SizeAttribute(layer, "num_hidden");
    return slot == 1 ? Dims{out, FeatureCount(layer, data)} : Dims{out};
  }
  if (IsEmbedding(layer)) {
    return Dims{SizeAttribute(layer, "input_dim"), SizeAttribute(layer, "output_dim")};
  }
  if (layer.op == "UpSampling") {
    const auto scale = AttributeOr<int64_t>(layer, "scale", 1);
    const Dim kernel = WithinLimit(2.0 * scale - scale % 2);
    return Dims{SizeAlong(data, 1), 1, kernel, kernel};
  }
  if (layer.op == "RNN") return Dims{PackedRnnSize(layer, data)};
  if (layer.op == "GroupNorm" && mxnet_version < 20000) {
    return Dims{AttributeOr<int64_t>(layer, "num_groups", 1)};
  }
  // The rest have one value for each channel.
  return Dims{
      SizeAlong(data, AttributeOr<int64_t>(layer, "axis", layer.op == "LayerNorm" ? -1 : 1))};
}

// A fused node passes its inputs, in order, to the variables of the float layers that it replaces.
std::optional<TensorType> OfFusedLayer(const SourceGraph& inner, const SourceNode& fused, int slot,
                                       const TypeLookup& type_of) {
  std::map<int, int> outer_slot;
  for (int id : inner.LiveInputs()) outer_slot.emplace(id, outer_slot.size());
  const TypeLookup inner_type_of = [&](Edge edge) -> std::optional<TensorType> {
    const SourceNode& producer = inner.nodes[edge.node];
    if (producer.op == "Convolution") {
      return TensorType{kFloat32, {Dim(), SizeAttribute(producer, "num_filter")}};
    }
    const auto found = outer_slot.find(edge.node);
    if (found == outer_slot.end() || found->second >= std::ssize(fused.inputs)) return std::nullopt;
    std::optional<TensorType> type = type_of(fused.inputs[found->second]);
    if (type) type->dtype = kFloat32;
    return type;
  };
  for (const SourceNode& layer : inner.nodes) {
    for (int inner_slot = 0; inner_slot < std::ssize(layer.inputs); ++inner_slot) {
      const auto found = outer_slot.find(layer.inputs[inner_slot].node);
      if (found == outer_slot.end() || found->second != slot) continue;
      return InferParameterType(inner, layer, inner_slot, inner_type_of);
    }
  }
  return std::nullopt;
}

// The layer that a quantised one stands for.
SourceNode InFloats(SourceNode layer) {
  if (layer.op == "_contrib_quantized_conv") layer.op = "Convolution";
  if (layer.op == "_contrib_quantized_fully_connected") layer.op = "FullyConnected";
  if (layer.op == "_contrib_quantized_batch_norm") layer.op = "BatchNorm";
  if (layer.op == "_contrib_quantized_rnn") layer.op = "RNN";
  return layer;
}

std::optional<TensorType> OfLayer(const SourceGraph& graph, const SourceNode& layer, int slot,
                                  const TypeLookup& type_of) {
  if (layer.op.starts_with("_sg_") && !layer.subgraphs.empty()) {
    return OfFusedLayer(layer.subgraphs[0], layer, slot, type_of);
  }
  if (!IsParameterSlot(layer, slot)) return std::nullopt;
  const TensorType data = type_of(layer.inputs[0]).value_or(TensorType());
  const auto version = AttributeOr<int64_t>(graph.attributes, "mxnet_version", 0);
  const std::optional<Dims> dims = ParameterDims(layer, slot, data.dims, version);
  if (!dims) return std::nullopt;
  if (IsEmbedding(layer)) return TensorType{AttributeOr(layer, "dtype", kFloat32), *dims};
  const bool kept_wide = IsBatchNorm(layer) && SizeOf(data.dtype) < SizeOf(kFloat32);
  return TensorType{kept_wide ? kFloat32 : data.dtype, *dims};
}

}  // namespace

// MXNet's tools store a quantised weight as NAME_quantize, with NAME_quantize_min and _max.
std::optional<TensorType> InferParameterType(const SourceGraph& graph, const SourceNode& layer,
                                             int slot, const TypeLookup& type_of) {
  if (layer.op.find("_quantized_") == std::string::npos &&
      !AttributeOr(layer, "quantized", false)) {
    return OfLayer(graph, layer, slot, type_of);
  }
  const std::string& name = graph.nodes[layer.inputs[slot].node].name;
  if (name.ends_with("_min") || name.ends_with("_max")) return TensorType{kFloat32, {1}};
  std::optional<TensorType> type = OfLayer(graph, InFloats(layer), slot, type_of);
  if (type) type->dtype = name.ends_with("_quantize") ? kInt8 : kFloat32;
  return type;
}

}  // namespace onnxferry::mxnet
