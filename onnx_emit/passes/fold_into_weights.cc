#include <algorithm>
#include <cmath>
#include <map>

#include "onnx_emit/ops.h"
#include "onnx_emit/passes/passes.h"
#include "onnx_emit/passes/rewriter.h"

namespace onnxferry {
namespace {

// A layer, and the nodes after it that it can do the work of.
struct Chain {
  std::vector<Node*> nodes;
  Value scale;  // For each channel. Undefined where it is 1, as the bias is where it is 0.
  Value bias;
  Value weight;  // With the scale in it.
};

bool ReadsOnlyShape(const Node* reader) { return reader && reader->op == "Shape"; }

bool HasConstantParameters(const Node& node) {
  return std::all_of(node.inputs.begin() + 1, node.inputs.end(), std::mem_fn(&Value::constant));
}

bool IsLayer(const Node& node) {
  if (node.op == "Gemm") {
    const OnnxNode gemm = node.ToOnnx();
    if (gemm.Get<int64_t>("transB", 0) != 1 || gemm.Get("beta", 1.0F) != 1) return false;
    if (node.inputs.size() > 2 && node.inputs[2].rank() != 1) return false;
  } else if (node.op != "Conv" && node.op != "ConvTranspose") {
    return false;
  }
  // In half precision, rounding the scaled weights would show.
  return SizeOf(node.outputs[0].dtype) >= 4 && HasConstantParameters(node);
}

// The one node that reads the elements of `node`, or null.
Node* NextAfter(const Rewriter& graph, const Node& node) {
  std::vector<Node*> readers = graph.ReadersOf(node);
  std::erase_if(readers, ReadsOnlyShape);
  return readers.size() == 1 && readers[0] && readers[0]->scope == node.scope ? readers[0]
                                                                              : nullptr;
}

// Scaling each term of a sum by an infinity gives NaN where scaling the sum does not.
bool IsFinite(Value constant) {
  const std::optional<Tensor> data = constant.data();
  const auto is_finite = [](double number) { return std::isfinite(number); };
  return data && std::ranges::all_of(data->ToVector<double>(), is_finite);
}

// A finite constant as a vector, if it varies along no axis of `y` but the channels.
Value AsChannels(Value constant, Value y) {
  if (!constant.constant() || constant.rank() > y.rank()) return {};
  for (int64_t axis = -constant.rank(); axis < 0; ++axis) {
    const Size& size = constant.size(axis);
    if (size != 1 && (y.Axis(axis) != 1 || size != y.size(1))) return {};
  }
  if (!IsFinite(constant)) return {};
  return Expand(Reshape(constant, {constant.count()}), {y.size(1)});
}

void Scale(Chain& chain, Value scale) {
  chain.scale = chain.scale.defined() ? chain.scale * scale : scale;
  if (chain.bias.defined()) chain.bias = chain.bias * scale;
}

void Shift(Chain& chain, Value shift) {
  chain.bias = chain.bias.defined() ? chain.bias + shift : shift;
}

// Adds the work of `next` to the chain, if it only scales and shifts channels.
bool Absorb(Chain& chain, const Node& next) {
  const Value y(chain.nodes.back(), 0);
  if (next.op == "BatchNormalization") {
    const bool is_training = next.outputs.size() > 1;
    if (is_training || !HasConstantParameters(next)) return false;
    const auto parameter = [&](int i) { return Cast(next.inputs[i], y.dtype()); };
    const Value scale = parameter(1) / Sqrt(parameter(4) + next.ToOnnx().Get("epsilon", 1e-5F));
    if (!IsFinite(scale)) return false;
    Shift(chain, -parameter(3));
    Scale(chain, scale);
    Shift(chain, parameter(2));
    return true;
  }
  // What follows a Gemm may decide a class, and must round as the source does.
  if ((next.op != "Mul" && next.op != "Add") || chain.nodes[0]->op == "Gemm") return false;
  const Value channels = AsChannels(next.inputs[next.inputs[0].Is(y) ? 1 : 0], y);
  if (!channels.defined()) return false;
  (next.op == "Mul" ? Scale : Shift)(chain, channels);
  return true;
}

Value ScaledWeight(const Node& layer, Value scale) {
  const Value weight = layer.inputs[1];
  if (layer.op != "ConvTranspose") return weight * Unsqueeze(scale, AxisRange(1, weight.rank()));
  // Here the channels of each group run along the second axis.
  const auto groups = layer.ToOnnx().Get<int64_t>("group", 1);
  const Value grouped = Reshape(weight, {groups, weight.size(0) / groups, weight.size(1), -1});
  return Reshape(grouped * Reshape(scale, {groups, 1, weight.size(1), 1}), weight.shape());
}

Chain ChainFrom(const Rewriter& graph, Node& layer) {
  Chain chain{.nodes = {&layer}, .bias = layer.inputs.size() > 2 ? layer.inputs[2] : Value()};
  for (Node* next = NextAfter(graph, layer); next && Absorb(chain, *next);
       next = NextAfter(graph, *next)) {
    chain.nodes.push_back(next);
  }
  chain.weight = chain.scale.defined() ? ScaledWeight(layer, chain.scale) : layer.inputs[1];
  return chain;
}

// The last node becomes the layer.
void Fold(const Rewriter& graph, const Chain& chain) {
  const Node& layer = *chain.nodes.front();
  Node& last = *chain.nodes.back();
  if (&last == &layer) return;
  last.inputs = {layer.inputs[0], chain.weight};
  chain.weight.node()->name = layer.inputs[1].node()->name;
  if (chain.bias.defined()) {
    last.inputs.push_back(chain.bias);
    chain.bias.node()->name = layer.name + "_bias";
  }
  last.op = layer.op;
  last.attributes = layer.attributes;
  last.name = layer.name;
  for (const Node* node : chain.nodes) {
    for (Node* reader : graph.ReadersOf(*node)) {
      if (ReadsOnlyShape(reader)) reader->inputs[0] = Value(&last, 0);
    }
  }
}

}  // namespace

void FoldIntoWeights(std::span<const Value> outputs) {
  const Rewriter graph(outputs);
  std::map<int, std::vector<Chain>> by_weight;
  for (Node* node : graph.nodes()) {
    if (!IsLayer(*node)) continue;
    node->builder->graph().origin = node->name;
    by_weight[node->inputs[1].node()->id].push_back(ChainFrom(graph, *node));
  }
  for (const auto& [id, chains] : by_weight) {
    // A shared weight would be stored twice, unless all its readers scale it alike.
    const Value scaled = chains[0].weight;
    const bool stored_once =
        graph.ReadersOf(*chains[0].nodes[0]->inputs[1].node()).size() == chains.size() &&
        std::ranges::all_of(chains, [&](const Chain& chain) { return chain.weight.Is(scaled); });
    for (const Chain& chain : chains) {
      if (stored_once || !chain.scale.defined()) Fold(graph, chain);
    }
  }
}

}  // namespace onnxferry
