#include "runtime_check/check/file_graph.h"

#include <set>
#include <utility>

#include "runtime_check/onnx/evaluator.h"

namespace onnxferry::check {

FileGraph::FileGraph(const OnnxModel& model) : model_(model) {
  for (const OnnxValueInfo& input : model.graph.inputs) {
    Define({.name = input.name, .varies = true});
  }
  for (const OnnxInitializer& initializer : model.graph.initializers) {
    Define({.name = initializer.name, .initializer = &initializer.tensor});
  }
  for (const OnnxNode& onnx : model.graph.nodes) {
    Node node = {.reads_elements = ReadsElements(onnx)};
    bool varies = false;
    for (const std::string& name : NamesReadBy(onnx)) {
      if (name.empty()) continue;
      node.reads.push_back(Defined(name));
      varies |= node.reads_elements && values_[node.reads.back()].varies;
    }
    const int producer = static_cast<int>(nodes_.size());
    for (const std::string& name : onnx.outputs) {
      node.writes.push_back(name.empty() ? kNone : Define({name, producer, nullptr, varies}));
    }
    nodes_.push_back(std::move(node));
  }
  for (const OnnxValueInfo& output : model.graph.outputs) outputs_.push_back(Defined(output.name));
}

int FileGraph::Define(Value value) {
  const int id = static_cast<int>(values_.size());
  Require(ids_.emplace(value.name, id).second, "the ONNX graph defines \"", value.name, "\" twice");
  values_.push_back(std::move(value));
  return id;
}

int FileGraph::Find(const std::string& name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? kNone : found->second;
}

int FileGraph::Defined(const std::string& name) const {
  const int id = Find(name);
  Require(id != kNone, "the ONNX graph reads \"", name, "\" before anything makes it");
  return id;
}

std::vector<int> FileGraph::NodesLeadingTo(int value, const std::function<bool(int)>& known) const {
  std::set<int> found;
  for (std::vector<int> wanted = {value}; !wanted.empty();) {
    const int next = wanted.back();
    wanted.pop_back();
    const int producer = values_[next].producer;
    if (producer == kNone || known(next) || !found.insert(producer).second) continue;
    wanted.insert(wanted.end(), nodes_[producer].reads.begin(), nodes_[producer].reads.end());
  }
  return {found.begin(), found.end()};
}

Tensors FileGraph::Evaluate(int node, const std::function<Tensor(int)>& tensor_of) const {
  const OnnxNode& onnx = model_.graph.nodes[node];
  const OuterValues named = [&](const std::string& name) { return tensor_of(Defined(name)); };
  Tensors inputs;
  for (const std::string& name : onnx.inputs) {
    inputs.push_back(name.empty() ? Tensor() : named(name));
  }
  return EvaluateNode(onnx, inputs, model_.opsets, named);
}

}  // namespace onnxferry::check
