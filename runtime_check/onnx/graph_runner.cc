#include "runtime_check/onnx/graph_runner.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace onnxferry {

GraphRunner::GraphRunner(const OnnxGraph& graph) : graph_(graph) {
  absl::flat_hash_map<std::string, int64_t> slot_of;
  Ints last_step;  // For each slot, the last step that touches it.
  auto define = [&](Slot slot) {
    const int64_t index = std::ssize(slots_);
    if (!slot_of.emplace(slot.name, index).second) {
      Reject("\"", slot.name, "\" is ",
             slots_[slot_of[slot.name]].captured ? "read before it is computed" : "defined twice");
    }
    slots_.push_back(std::move(slot));
    last_step.push_back(std::ssize(steps_));
    return index;
  };
  auto read = [&](const std::string& name) {
    const auto found = slot_of.find(name);
    if (found == slot_of.end()) return define({.name = name, .captured = true});
    last_step[found->second] = std::ssize(steps_);
    return found->second;
  };

  for (const OnnxValueInfo& input : graph.inputs) define({input.name});
  for (const OnnxInitializer& constant : graph.initializers) {
    define({constant.name, &constant.tensor});
  }
  for (const OnnxNode& node : graph.nodes) {
    Step step;
    for (const std::string& name : node.inputs) {
      step.reads.push_back(name.empty() ? kNone : read(name));
    }
    for (const std::string& name : CapturesOf(node)) step.reads.push_back(read(name));
    for (const std::string& name : node.outputs) {
      step.writes.push_back(name.empty() ? kNone : define({name}));
    }
    steps_.push_back(std::move(step));
  }
  for (const OnnxValueInfo& output : graph.outputs) outputs_.push_back(read(output.name));
  for (int64_t slot = 0; slot < std::ssize(slots_); ++slot) {
    if (last_step[slot] < std::ssize(steps_)) steps_[last_step[slot]].frees.push_back(slot);
  }
}

Strings GraphRunner::Captures() const {
  Strings names;
  for (const Slot& slot : slots_) {
    if (slot.captured) names.push_back(slot.name);
  }
  return names;
}

Tensors GraphRunner::Run(Tensors inputs, Opsets opsets, const OuterValues& outer) const {
  Require(inputs.size() == graph_.inputs.size(), "graph \"", graph_.name, "\" has ",
          graph_.inputs.size(), " inputs, but was given ", inputs.size());
  Tensors values = std::move(inputs);
  values.resize(slots_.size());
  auto fetch = [&](int64_t index) {
    if (index == kNone) return Tensor();
    const Slot& slot = slots_[index];
    Tensor& value = values[index];
    if (!value.defined() && slot.initializer) value = slot.initializer->Load();
    if (!value.defined() && slot.captured && outer) value = outer(slot.name);
    Require(value.defined(), "nothing gives a value to \"", slot.name, "\"");
    return value;
  };

  for (size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    const OnnxNode& node = graph_.nodes[i];
    Tensors operands(node.inputs.size());
    std::transform(step.reads.begin(), step.reads.begin() + std::ssize(operands), operands.begin(),
                   fetch);
    Tensors results = EvaluateNode(node, operands, opsets, [&](const std::string& name) {
      return fetch(*std::ranges::find_if(
          step.reads, [&](int64_t slot) { return slot != kNone && slots_[slot].name == name; }));
    });
    for (size_t k = 0; k < results.size(); ++k) {
      if (step.writes[k] != kNone) values[step.writes[k]] = std::move(results[k]);
    }
    for (int64_t slot : step.frees) values[slot] = Tensor();
  }
  Tensors outputs(outputs_.size());
  std::ranges::transform(outputs_, outputs.begin(), fetch);
  return outputs;
}

Strings CapturesOf(const OnnxNode& node) {
  Strings names;
  for (const auto& [key, value] : node.attributes) {
    if (const auto* graph = std::get_if<std::shared_ptr<const OnnxGraph>>(&value)) {
      std::ranges::move(GraphRunner(**graph).Captures(), std::back_inserter(names));
    }
  }
  return names;
}

}  // namespace onnxferry
