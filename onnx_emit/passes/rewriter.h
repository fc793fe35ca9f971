#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "onnx_emit/folding.h"
#include "onnx_emit/graph.h"

namespace onnxferry {

// The nodes that the outputs need, and who reads each. It knows none that is made later.
class Rewriter {
 public:
  explicit Rewriter(std::span<const Value> outputs);

  // Each after what it reads.
  const std::vector<Node*>& nodes() const { return nodes_; }
  // One entry for each use. A null reader is an output of the graph or of a body.
  const std::vector<Node*>& ReadersOf(const Node& node) const { return readers_[node.id]; }

  // The node that computes `x`, if `reader` alone uses it, once and in the same scope.
  Node* Absorbable(const Node& reader, Value x) const;
  // The same, if its operator is `op` too.
  Node* Absorbable(const Node& reader, Value x, std::string_view op) const;

  // Gives the node other inputs. What it no longer reads loses it as a reader.
  void Rewire(Node& node, Values inputs);
  // Lets the readers of a node that changes nothing read `same` instead.
  void Bypass(Node& node, Value same);

 private:
  // Null for an input that is left out, or that was made later.
  std::vector<Node*>* ListOf(Value x);
  void Note(std::span<const Value> values, Node* reader);
  void Forget(Values values, Node* reader);

  std::vector<Node*> nodes_;
  std::vector<std::vector<Node*>> readers_;  // By id.
};

}  // namespace onnxferry
