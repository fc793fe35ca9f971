#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/onnx_model.h"
#include "runtime_check/onnx/evaluator.h"

namespace onnxferry {

// Runs a graph, as often as a loop needs, having resolved its names once. The graph must outlive
// the runner.
class GraphRunner {
 public:
  // Rejects a graph that defines a name twice.
  explicit GraphRunner(const OnnxGraph& graph);

  // The names that the graph reads before it defines them, which an enclosing graph must supply.
  Strings Captures() const;

  // Takes one tensor for each of the graph's inputs.
  Tensors Run(Tensors inputs, Opsets opsets, const OuterValues& outer) const;

 private:
  // The place of a value during a run. One that no node computes is fetched at its first use.
  struct Slot {
    std::string name;
    const LazyTensor* initializer = nullptr;
    bool captured = false;
  };
  struct Step {
    Ints reads;  // The node's inputs, and then what its subgraphs capture.
    Ints writes;
    Ints frees;
  };
  // The slot of an input or output that is left out.
  static constexpr int64_t kNone = -1;

  const OnnxGraph& graph_;
  std::vector<Slot> slots_;  // The graph's inputs come first.
  std::vector<Step> steps_;  // One for each node.
  Ints outputs_;
};

// The names that the node's subgraphs capture.
Strings CapturesOf(const OnnxNode& node);

}  // namespace onnxferry
