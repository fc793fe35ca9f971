#include "onnx_emit/passes/rewriter.h"

#include <algorithm>
#include <utility>

namespace onnxferry {

Rewriter::Rewriter(std::span<const Value> outputs)
    : nodes_(LiveNodes(outputs)), readers_(outputs[0].builder().graph().nodes.size()) {
  Note(outputs, nullptr);
  for (Node* node : nodes_) {
    Note(node->inputs, node);
    for (const Body& body : node->bodies) Note(body.outputs, nullptr);
  }
}

std::vector<Node*>* Rewriter::ListOf(Value x) {
  return x.defined() && x.node()->id < readers_.size() ? &readers_[x.node()->id] : nullptr;
}

void Rewriter::Note(std::span<const Value> values, Node* reader) {
  for (Value value : values) {
    if (std::vector<Node*>* readers = ListOf(value)) readers->push_back(reader);
  }
}

// Goes on through the nodes that are left without a reader.
void Rewriter::Forget(Values values, Node* reader) {
  std::vector<std::pair<Values, Node*>> pending;
  pending.emplace_back(std::move(values), reader);
  while (!pending.empty()) {
    const auto [read, by] = std::move(pending.back());
    pending.pop_back();
    for (Value value : read) {
      // Constants are shared so widely that searching their readers would take quadratic time.
      std::vector<Node*>* readers = ListOf(value);
      if (!readers || value.constant()) continue;
      const auto use = std::ranges::find(*readers, by);
      if (use == readers->end()) continue;
      readers->erase(use);
      if (readers->empty()) pending.emplace_back(value.node()->inputs, value.node());
    }
  }
}

Node* Rewriter::Absorbable(const Node& reader, Value x) const {
  Node* node = x.node();
  const bool is_step = node->kind == Node::Kind::kOperator && node->scope == reader.scope;
  return is_step && node->id < readers_.size() && ReadersOf(*node).size() == 1 ? node : nullptr;
}

Node* Rewriter::Absorbable(const Node& reader, Value x, std::string_view op) const {
  return ProducerIf(x, op) ? Absorbable(reader, x) : nullptr;
}

void Rewriter::Rewire(Node& node, Values inputs) {
  Note(inputs, &node);
  Forget(std::exchange(node.inputs, std::move(inputs)), &node);
}

void Rewriter::Bypass(Node& node, Value same) {
  // The builder keeps these apart from the readers that ONNX Runtime would wrongly merge them with.
  if (ProducerIf(same, "Cast") || ProducerIf(same, "Pad") || ProducerIf(same, "Transpose")) return;
  for (Node* reader : std::vector(ReadersOf(node))) {
    if (!reader) continue;
    Values inputs = reader->inputs;
    std::ranges::replace_if(inputs, [&](Value input) { return input.node() == &node; }, same);
    Rewire(*reader, std::move(inputs));
  }
}

}  // namespace onnxferry
