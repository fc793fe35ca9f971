#pragma once

// The builder's insides. Only onnx_emit and the walk through the source graph include this.

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "onnx_emit/builder.h"
#include "onnx_emit/symbols.h"

namespace onnxferry {

// The main graph, or the body of a control-flow node.
struct Scope {
  Scope* parent = nullptr;
  int depth = 0;
  absl::flat_hash_map<std::string, Values> results;  // By what they compute, for reuse.
};

struct Body {
  std::string attribute;
  Scope* scope = nullptr;
  Values inputs;
  Values outputs;
};

struct Node {
  enum class Kind : std::uint8_t { kInput, kConstant, kOperator };
  struct Output {
    DType dtype = kFloat32;
    Sizes shape;
  };

  Kind kind = Kind::kOperator;
  std::string name;  // Of the input or the weight, or of the source node that this is part of.
  std::string op;    // As Emit spells it.
  Values inputs;
  OnnxAttributes attributes;
  std::vector<Body> bodies;
  std::vector<Output> outputs;

  LazyTensor constant;
  int64_t recipe_steps = 0;  // How many nodes it takes to work the constant out.

  Builder* builder = nullptr;
  Scope* scope = nullptr;
  int id = 0;

  // The node as ONNX has it, with stand-ins for the names of its inputs and outputs.
  OnnxNode ToOnnx() const;
};

struct Graph {
  explicit Graph(Builder& owner) : builder(owner), symbols(owner) {}

  // Puts the node in the current scope; a constant goes in the main one.
  Node& Add(Node node);
  // Gives each of the node's sizes that is negative, or not visible here, a symbol of its own.
  void NameUnknownSizes(Node& node, bool may_be_zero);

  Builder& builder;
  std::deque<Node> nodes;
  std::deque<Scope> scopes{1};
  Scope* scope = &scopes.front();
  Symbols symbols;
  std::string origin;  // The source node being translated.
};

// Stands in Node::Output::shape for a size that is not known yet.
inline constexpr int64_t kUnknownSize = -1;

Values OutputsOf(Node& node);

// The node that computes `x`, if its operator is `op`; otherwise null.
Node* ProducerIf(Value x, std::string_view op);

// All the nodes that `outputs` need, those in bodies too, each after what it reads. The order
// depends on the graph alone, and not on the order in which C++ evaluated a formula.
std::vector<Node*> LiveNodes(std::span<const Value> outputs);

}  // namespace onnxferry
