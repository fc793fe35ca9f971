#include "frontend/mxnet/attrs/fused.h"

#include <utility>

#include "frontend/mxnet/attrs/release.h"
#include "frontend/mxnet/node_facts.h"

namespace onnxferry::mxnet {
namespace {

template <AttrStruct Attrs>
Attrs ReadAll(const SourceGraph& graph, const SourceNode& node) {
  AttrReader read(node.attributes, graph.attributes);
  Attrs attrs;
  attrs.Read(read);
  read.RefuseUnread();
  return attrs;
}

FusedActivation ActivationOf(const SourceGraph& graph, const SourceNode& node) {
  const auto type = AttributeOr<std::string>(node, "act_type", "leaky");
  FusedActivation activation;
  Attributes attributes = node.attributes;
  if (node.op == "clip") {
    attributes["a_min"] = "0";  // oneDNN has only an upper bound.
    activation.is_clip = activation.never_negative = true;
  } else if (node.op == "Activation") {
    activation.is_relu = type == "relu";
    activation.never_negative = IsAnyOf(type, {"relu", "sigmoid", "softrelu"});
  } else if (node.op == "LeakyReLU") {
    activation.is_relu = type == "leaky";
    activation.never_negative = activation.is_relu && AttributeOr(node, "slope", 1.0F) == 0;
  } else if (IsAnyOf(node.op, {"square", "sqrt", "exp", "abs", "_npi_square", "_npi_sqrt",
                               "_npi_exp", "_npi_absolute"})) {
    activation.never_negative = true;
  } else {
    Refuse("MXNet does not fuse ", node.op, " into a layer");
  }
  activation.graph = GraphOfOperator(graph, node.op, std::move(attributes));
  return activation;
}

// Hands the subgraph's activations, in order, to the steps that the node's flags ask for.
void ReadSubgraph(const SourceNode& fused, bool activates, bool activates_sum, FusedLayer& layer) {
  Require(fused.subgraphs.size() == 1, "expected 1 subgraph, but found ", fused.subgraphs.size());
  const SourceGraph& graph = fused.subgraphs[0];
  std::vector<FusedActivation> activations;
  for (int id : graph.LiveNodes()) {
    const SourceNode& node = graph.nodes[id];
    if (node.op == "Convolution") {
      layer.convolution = ReadAll<ConvolutionAttrs>(graph, node);
    } else if (node.op == "FullyConnected") {
      layer.dense = ReadAll<FullyConnectedAttrs>(graph, node);
    } else if (node.op == "BatchNorm") {
      layer.norm = ReadAll<BatchNormAttrs>(graph, node);
    } else if (node.is_operator() && !IsAnyOf(node.op, {"elemwise_add", "_npi_add"})) {
      activations.push_back(ActivationOf(graph, node));
    }
  }
  Require(std::ssize(activations) == activates + activates_sum, "its attributes ask for ",
          activates + activates_sum, " activations, but its subgraph has ", activations.size());
  Require(layer.with_sum || !activates_sum, "with_postsum_act needs with_sum");
  if (layer.quantized && activates && layer.with_sum) {
    Refuse("MXNet does not fuse an activation before a quantised sum");
  }
  if (activates) layer.activation = activations.front();
  if (activates_sum) layer.activation_after_sum = activations.back();
}

}  // namespace

SourceGraph GraphOfOperator(const SourceGraph& parent, const std::string& op, Attributes attributes,
                            int arity) {
  SourceGraph graph = {.attributes = parent.attributes};
  SourceNode node = {.name = op, .op = op, .attributes = std::move(attributes)};
  for (int i = 0; i < arity; ++i) {
    graph.nodes.push_back({.kind = SourceNode::Kind::kInput});
    node.inputs.push_back({i, 0});
  }
  graph.nodes.push_back(std::move(node));
  graph.outputs.push_back({op, {arity, 0}});
  return graph;
}

void FusedAttrs::Read(AttrReader& read) {
  ProductAttrs::Read(read);
  read("quantized", quantized);
  is_mxnet2 = SavedByMxnet2(read);
}

void FusedAttentionAttrs::Read(AttrReader& read) {
  FusedAttrs::Read(read.Required("heads", heads));
  Require(heads > 0, "heads must be positive, but is ", heads);
}

void FusedBatchDotAttrs::Read(AttrReader& read) {
  FusedAttrs::Read(read("transpose_a", transpose_a)("transpose_b", transpose_b));
}

FusedLayer ReadFusedConvolution(const SourceGraph& graph, const SourceNode& node) {
  AttrReader read(node.attributes, graph.attributes);
  FusedLayer layer;
  layer.Read(read);
  bool with_bn = false;
  bool activates = false;
  bool activates_sum = false;
  read("with_bn", with_bn)("with_sum", layer.with_sum)("dedup_sum", layer.sums_its_data);
  read("with_act", activates)("with_relu", activates);
  read("with_postsum_act", activates_sum)("with_postsum_relu", activates_sum);
  bool fast_int8 = false;
  read.FromGraph("fast_int8", fast_int8).Ignore({"num_args"}).RefuseUnread();
  ReadSubgraph(node, activates, activates_sum, layer);
  Require(layer.convolution && !layer.dense, "its subgraph must hold a Convolution");
  Require(with_bn == layer.norm.has_value(), "with_bn does not match its subgraph");
  if (layer.convolution->channels_last) Refuse("MXNet fuses only layouts with channels first");

  layer.has_float_weights = true;
  if (!layer.quantized) return layer;
  const auto& last = layer.with_sum ? layer.activation_after_sum : layer.activation;
  layer.output_type = layer.OutputType(last && last->never_negative ? kUint8 : kInt8);
  layer.rounds_before_sum = fast_int8 && layer.with_sum && SizeOf(layer.output_type) == 1;
  Require(!activates_sum || layer.is_mxnet2 || layer.activation_after_sum->is_relu,
          "only a ReLU can follow a quantised sum");
  return layer;
}

FusedLayer ReadFusedDense(const SourceGraph& graph, const SourceNode& node) {
  AttrReader read(node.attributes, graph.attributes);
  FusedLayer layer;
  layer.Read(read);
  bool activates = false;
  std::optional<bool> channel_wise;
  read("with_eltwise", activates)("with_relu", activates)("with_sum", layer.with_sum);
  read("channel_wise_quantize", channel_wise).Ignore({"num_args"}).RefuseUnread();
  ReadSubgraph(node, activates, /*activates_sum=*/false, layer);
  Require(layer.dense && !layer.convolution && !layer.norm,
          "its subgraph must hold a FullyConnected");

  // MXNet asks only whether channel_wise_quantize is given.
  layer.has_float_weights = !layer.quantized || channel_wise.has_value();
  if (!layer.quantized) return layer;
  const auto& last = layer.activation;
  layer.output_type =
      layer.OutputType(last && (last->never_negative || last->is_relu) ? kUint8 : kInt8);
  Require(!channel_wise || layer.output_type != kInt32,
          "channel_wise_quantize needs a calibrated range or enable_float_output");
  return layer;
}

}  // namespace onnxferry::mxnet
