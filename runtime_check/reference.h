#pragma once

// A reference computes a source operator as the source framework does. References share attribute
// structs with the translators and nothing else, so that one mistake cannot fool both.

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor.h"
#include "frontend/call.h"

namespace onnxferry {

// How closely a correct export must agree with an operator, from the strictest to the loosest.
// Integers, booleans and strings are always equal, but for kQuantized and kRandom.
enum class Agreement : std::uint8_t {
  kExact,      // Moves or selects data.
  kDiscrete,   // Exact as well, but the result jumps where inputs tie: floor, a comparison, argmax.
  kRounded,    // A few roundings for each element.
  kSummed,     // Sums of many terms, in any order.
  kSelected,   // Arithmetic that decides a selection, as in suppression of boxes.
  kQuantized,  // Rounds to integer steps, so an element at a tie may be one step off.
  kRandom,     // Has the same shape, type and distribution.
};

class Interpreter;
using ReferenceCall = Call<Tensor, Interpreter>;

// A row of a family's table.
struct Reference {
  std::string_view op;
  Tensors (*compute)(const ReferenceCall&);
  Agreement agreement;
  // For the few operators whose attributes decide it. Overrides `agreement`.
  Agreement (*agreement_for)(const SourceGraph&, const SourceNode&) = nullptr;
};

std::vector<Family<Reference>> ReferenceFamilies();

// The references of one framework, to which users can add.
class References {
 public:
  struct Entry {
    std::function<Tensors(const ReferenceCall&)> compute;
    std::function<Agreement(const SourceGraph&, const SourceNode&)> agreement;
  };

  explicit References(std::string_view framework);

  void Add(const std::string& op, std::function<Tensors(const ReferenceCall&)> compute,
           Agreement agreement);
  void Add(const std::string& op, Entry entry) { entries_[op] = std::move(entry); }
  bool Has(std::string_view op) const { return entries_.contains(op); }
  // Refuses an operator that has no reference.
  const Entry& Find(const std::string& op) const;

  // A node may leave its shape for its consumers to decide, which running forward cannot do. This
  // gives the types of the main graph's nodes, by node and output, from those of its live inputs.
  std::function<std::vector<std::vector<TensorType>>(const SourceGraph&,
                                                     const std::vector<TensorType>&)>
      deduce_types;

 private:
  std::map<std::string, Entry, std::less<>> entries_;
};

// Runs source graphs on the references.
class Interpreter {
 public:
  explicit Interpreter(const References& references) : references_(references) {}

  // Runs a graph on one tensor for each of its inputs, in node order. An input that no output
  // needs may be an undefined Tensor.
  Tensors Run(const SourceGraph& graph, std::span<const Tensor> inputs);

  // Says what a subgraph that does not run, such as a branch not taken, would have been given.
  void PassOver(const SourceGraph& graph, std::span<const Tensor> inputs) const {
    if (on_visit) on_visit(graph, inputs);
  }
  // Is told of each graph that is run or passed over.
  std::function<void(const SourceGraph&, std::span<const Tensor>)> on_visit;

  // Says what the main graph's live inputs are, before its nodes are run one by one.
  void Begin(const SourceGraph& graph, std::span<const Tensor> live_inputs);

  // The shape that the consumers of a node of the main graph decide for it.
  Shape ShapeLeftOpen(const SourceNode& node);

  // Errors name the node.
  Tensors RunNode(const SourceGraph& graph, const SourceNode& node, std::span<const Tensor> inputs);

  // For a node with subgraphs, the loosest of its own and of the nodes in them.
  Agreement AgreementOf(const SourceGraph& graph, const SourceNode& node) const;

 private:
  const References& references_;
  const SourceGraph* main_graph_ = nullptr;
  std::vector<TensorType> input_types_;
  std::vector<std::vector<TensorType>> deduced_types_;
};

}  // namespace onnxferry
