#include "onnx_emit/graph.h"

#include <utility>

namespace onnxferry {

OnnxNode Node::ToOnnx() const {
  const size_t dot = op.rfind('.');
  OnnxNode onnx{.op = op.substr(dot + 1),
                .domain = dot == std::string::npos ? "" : op.substr(0, dot),
                .name = name,
                .outputs = Strings(outputs.size(), "output"),
                .attributes = attributes};
  for (Value input : inputs) onnx.inputs.emplace_back(input.defined() ? "input" : "");
  return onnx;
}

Node& Graph::Add(Node node) {
  node.builder = &builder;
  node.scope = node.kind == Node::Kind::kConstant ? &scopes.front() : scope;
  node.id = static_cast<int>(nodes.size());
  if (node.name.empty()) node.name = origin;
  return nodes.emplace_back(std::move(node));
}

void Graph::NameUnknownSizes(Node& node, bool may_be_zero) {
  for (Value output : OutputsOf(node)) {
    Sizes& shape = node.outputs[output.output()].shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == kUnknownSize || !symbols.IsVisible(shape[axis], *node.scope)) {
        shape[axis] = symbols.OfAxis(output, axis, may_be_zero);
      }
    }
  }
}

Values OutputsOf(Node& node) {
  Values values;
  for (int i = 0; i < node.outputs.size(); ++i) values.emplace_back(&node, i);
  return values;
}

Node* ProducerIf(Value x, std::string_view op) { return x.node()->op == op ? x.node() : nullptr; }

std::vector<Node*> LiveNodes(std::span<const Value> outputs) {
  if (outputs.empty()) return {};
  std::vector<bool> entered(outputs[0].builder().graph().nodes.size());
  std::vector<std::pair<Node*, bool>> stack;  // True once the node's inputs are above it.
  auto push = [&](std::span<const Value> values) {
    for (auto value = values.rbegin(); value != values.rend(); ++value) {
      if (value->defined()) stack.emplace_back(value->node(), false);
    }
  };

  std::vector<Node*> order;
  for (push(outputs); !stack.empty();) {
    const auto [node, finished] = stack.back();
    stack.pop_back();
    if (finished) order.push_back(node);
    if (entered[node->id]) continue;
    entered[node->id] = true;
    stack.emplace_back(node, true);
    for (const Body& body : node->bodies) push(body.outputs);
    push(node->inputs);
  }
  return order;
}

}  // namespace onnxferry
