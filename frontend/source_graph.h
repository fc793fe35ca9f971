#pragma once

// A model as its own framework describes it. Nothing here knows any one framework.

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/tensor.h"

namespace onnxferry {

// An attribute is text, spelled as a Python literal or a bare word, or an array.
using Attribute = std::variant<std::string, Tensor>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

// One output of one node.
struct Edge {
  int node = 0;
  int output = 0;

  auto operator<=>(const Edge&) const = default;
};

struct SourceGraph;

struct SourceNode {
  enum class Kind : std::uint8_t { kOperator, kInput, kParameter };

  Kind kind = Kind::kOperator;
  std::string name;  // Need not be unique.

  // Of an operator.
  std::string op;  // The canonical name, never an alias.
  Attributes attributes;
  std::vector<Edge> inputs;
  std::vector<SourceGraph> subgraphs;

  // Of an input or a parameter: what the files say, if anything.
  std::optional<DType> dtype;
  std::optional<Dims> dims;            // Binding. A Dim may be a symbol or unknown.
  std::optional<Dims> suggested_dims;  // Not binding: the shape that training used, say.
  std::optional<LazyTensor> weight;    // Absent from a parameter that was loaded without weights.

  bool is_operator() const { return kind == Kind::kOperator; }
};

struct SourceOutput {
  std::string name;
  Edge edge;
};

// Node ids are positions in `nodes`, and producers come before their consumers. Nodes that no
// output needs stay in place, so that ids mean what they mean in the user's file.
//
// A subgraph captures nothing: its variables are all inputs, bound by position in node order.
struct SourceGraph {
  std::vector<SourceNode> nodes;
  std::vector<SourceOutput> outputs;
  Attributes attributes;  // Modes that hold for every node. A subgraph repeats its parent's.
  // Each node's number in the user's file. Empty unless loading had to insert nodes.
  std::vector<int> ids_in_file;

  // The id to show to the user.
  int IdInFile(int id) const { return ids_in_file.empty() ? id : ids_in_file[id]; }
  // The ids of the nodes that the outputs need, in order.
  std::vector<int> LiveNodes() const;
  // The ids of the inputs that the outputs need, in order.
  std::vector<int> LiveInputs() const;
};

}  // namespace onnxferry
