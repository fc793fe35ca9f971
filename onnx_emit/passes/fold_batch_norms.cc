#include <algorithm>

#include "onnx_emit/graph.h"
#include "onnx_emit/ops.h"
#include "onnx_emit/passes/passes.h"

namespace onnxferry {
namespace {

// Who reads each node, by id. A null reader is an output of the graph or of a body.
using Readers = std::vector<std::vector<Node*>>;

Readers FindReaders(const std::vector<Node*>& live, std::span<const Value> outputs) {
  Readers readers(outputs[0].builder().graph().nodes.size());
  auto note = [&](std::span<const Value> values, Node* reader) {
    for (Value value : values) {
      if (value.defined()) readers[value.node()->id].push_back(reader);
    }
  };
  note(outputs, nullptr);
  for (Node* node : live) {
    note(node->inputs, node);
    for (const Body& body : node->bodies) note(body.outputs, nullptr);
  }
  return readers;
}

bool ReadsOnlyShape(const Node* reader) { return reader && reader->op == "Shape"; }

bool HasConstantParameters(const Node& node) {
  return std::all_of(node.inputs.begin() + 1, node.inputs.end(), std::mem_fn(&Value::constant));
}

// Whether the layer's output channels run along the first axis of its weight.
bool HasChannelsFirstWeight(const Node& layer) {
  if (layer.op != "Gemm") return layer.op == "Conv";
  const OnnxNode gemm = layer.ToOnnx();
  return gemm.Get<int64_t>("transB", 0) == 1 && gemm.Get("beta", 1.0F) == 1 &&
         (layer.inputs.size() < 3 || layer.inputs[2].rank() == 1);
}

bool CanFold(const Node& norm, const Readers& readers) {
  const Node& layer = *norm.inputs[0].node();
  // In half precision, rounding the scaled weights would show.
  const DType dtype = norm.outputs[0].dtype;
  if (!HasChannelsFirstWeight(layer) || SizeOf(dtype) < 4 || layer.scope != norm.scope)
    return false;
  const auto& of_layer = readers[layer.id];
  // A weight that is shared would be stored twice.
  return HasConstantParameters(layer) && HasConstantParameters(norm) &&
         of_layer.size() - std::ranges::count_if(of_layer, ReadsOnlyShape) == 1 &&
         readers[layer.inputs[1].node()->id].size() == 1;
}

void FoldInto(Node& norm, const Readers& readers) {
  const Node& layer = *norm.inputs[0].node();
  const Value weight = layer.inputs[1];
  auto parameter = [&](int i) { return Cast(norm.inputs[i], weight.dtype()); };
  const float epsilon = norm.ToOnnx().Get("epsilon", 1e-5F);
  const Value scale = parameter(1) / Sqrt(parameter(4) + epsilon);
  const Value shift = layer.inputs.size() > 2 ? layer.inputs[2] - parameter(3) : -parameter(3);

  norm.inputs = {layer.inputs[0], weight * Unsqueeze(scale, AxisRange(1, weight.rank())),
                 shift * scale + parameter(2)};
  norm.op = layer.op;
  norm.attributes = layer.attributes;
  norm.name = layer.name;
  for (Node* reader : readers[layer.id]) {
    if (ReadsOnlyShape(reader)) reader->inputs[0] = Value(&norm, 0);
  }
}

}  // namespace

void FoldBatchNorms(std::span<const Value> outputs) {
  const std::vector<Node*> live = LiveNodes(outputs);
  const Readers readers = FindReaders(live, outputs);
  // Chosen first, since folding makes constants that `readers` does not know.
  std::vector<Node*> foldable;
  for (Node* node : live) {
    if (node->op == "BatchNormalization" && CanFold(*node, readers)) foldable.push_back(node);
  }
  for (Node* norm : foldable) FoldInto(*norm, readers);
}

}  // namespace onnxferry
