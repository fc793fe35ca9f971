#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/onnx_model.h"

namespace onnxferry::check {

// Whether it needs more of its inputs than their shapes.
inline bool ReadsElements(const OnnxNode& node) { return node.op != "Shape" && node.op != "Size"; }

// The main graph of an ONNX model, with its values numbered. The graph's inputs come first.
class FileGraph {
 public:
  static constexpr int kNone = -1;

  struct Value {
    std::string name;
    int producer = kNone;
    const LazyTensor* initializer = nullptr;
    bool varies = false;  // Depends on the elements of an input, and not just on its shape.
  };
  struct Node {
    std::vector<int> reads;   // Its inputs, and what its subgraphs capture.
    std::vector<int> writes;  // kNone for an output that is left out.
    bool reads_elements = true;
  };

  // Rejects a graph that reads a value before it is made, or makes one twice.
  explicit FileGraph(const OnnxModel& model);

  const OnnxModel& model() const { return model_; }
  const std::vector<Value>& values() const { return values_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<int>& outputs() const { return outputs_; }
  int Find(const std::string& name) const;

  // The nodes that lead to `value`, in order, from the values that are `known`.
  std::vector<int> NodesLeadingTo(int value, const std::function<bool(int)>& known) const;

  // Evaluates a node on the tensors that `tensor_of` gives for what it reads.
  Tensors Evaluate(int node, const std::function<Tensor(int)>& tensor_of) const;

 private:
  int Define(Value value);
  int Defined(const std::string& name) const;

  const OnnxModel& model_;
  std::vector<Value> values_;
  std::vector<Node> nodes_;
  std::vector<int> outputs_;
  absl::flat_hash_map<std::string, int> ids_;
};

}  // namespace onnxferry::check
