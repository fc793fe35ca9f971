#include <algorithm>
#include <ranges>

#include "onnx_emit/passes/passes.h"
#include "onnx_emit/passes/rewriter.h"

namespace onnxferry {
namespace {

constexpr std::string_view kBroadcasting[] = {"Add", "And", "Div", "Equal", "Less", "LessOrEqual",
                                              "Max", "Min", "Mul", "Or",    "Sub",  "Where"};

// Whether 0 and -0 in this input can give results that differ by more than the sign of a zero.
bool TellsZerosApart(const Node& node, size_t input) {
  if (node.op == "Div") return input == 1;
  return node.op == "Reciprocal" || node.op == "Pow" || node.op.starts_with(kMlDomain) ||
         !node.bodies.empty() || node.outputs[0].dtype == kString;
}

// By id, the nodes whose zeros may reach such an input.
std::vector<bool> FindSignedZeros(const Rewriter& graph) {
  std::vector<bool> matters(graph.nodes()[0]->builder->graph().nodes.size());
  for (const Node* node : std::views::reverse(graph.nodes())) {
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      if (node->inputs[i].defined() && (matters[node->id] || TellsZerosApart(*node, i))) {
        matters[node->inputs[i].node()->id] = true;
      }
    }
    for (const Body& body : node->bodies) {
      for (Value output : body.outputs) matters[output.node()->id] = true;
    }
  }
  return matters;
}

// The size of an axis that counts from the end, as broadcasting sees it.
Size SizeAt(Value x, int64_t axis) { return -axis > x.rank() ? 1 : x.size(axis); }

// Whether the operands broadcast to `shape`, given that none is larger.
bool Span(const Values& operands, const Sizes& shape) {
  const int64_t rank = std::ssize(shape);
  for (int64_t axis = -rank; axis < 0; ++axis) {
    const auto reaches = [&](Value x) { return SizeAt(x, axis) == shape[rank + axis]; };
    if (std::ranges::none_of(operands, reaches)) return false;
  }
  return std::ranges::any_of(operands, [&](Value x) { return x.rank() == rank; });
}

void DropBroadcasts(Rewriter& graph, Node& node) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Node* expand = ProducerIf(node.inputs[i], "Expand");
    if (!expand || !(expand->inputs[0].constant() || graph.Absorbable(node, node.inputs[i]))) {
      continue;
    }
    Values operands = node.inputs;
    operands[i] = expand->inputs[0];
    if (Span(operands, node.outputs[0].shape)) graph.Rewire(node, operands);
  }
}

bool IsZeros(Value x) {
  while (ProducerIf(x, "Split") || ProducerIf(x, "Expand")) x = x.node()->inputs[0];
  const std::optional<Tensor> data = x.data();
  return data && std::ranges::count(data->ToVector<double>(), 0) == data->count();
}

// A recurrent operator starts from zeros unless it is told otherwise.
void DropZeroStates(Rewriter& graph, Node& node) {
  constexpr size_t kFirstState = 5;
  constexpr size_t kLastState = 6;
  Values inputs = node.inputs;
  for (size_t i = kFirstState; i <= kLastState && i < inputs.size(); ++i) {
    if (inputs[i].defined() && IsZeros(inputs[i])) inputs[i] = Value();
  }
  while (!inputs.back().defined()) inputs.pop_back();
  graph.Rewire(node, inputs);
}

}  // namespace

void DropNeedlessSteps(std::span<const Value> outputs) {
  Rewriter graph(outputs);
  const std::vector<bool> sign_matters = FindSignedZeros(graph);
  for (Node* node : graph.nodes()) {
    if (node->op == "LSTM" || node->op == "GRU" || node->op == "RNN") DropZeroStates(graph, *node);
    if (std::ranges::count(kBroadcasting, node->op) == 0) continue;
    DropBroadcasts(graph, *node);
    // Adding 0 turns -0 into 0, and does nothing else.
    if (node->op != "Add" || (IsFloat(node->outputs[0].dtype) && sign_matters[node->id])) continue;
    if (const Value same = OperandBeside(*node, 0); same.defined()) graph.Bypass(*node, same);
  }
}

}  // namespace onnxferry
