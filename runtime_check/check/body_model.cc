#include "runtime_check/check/body_model.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "runtime_check/check/file_graph.h"
#include "runtime_check/onnx/evaluator.h"

namespace onnxferry::check {
namespace {

struct PlacedNode {
  const OnnxNode* node = nullptr;
  const OnnxGraph* branch = nullptr;  // Of the If that it is in, if any.
};

// The graph's nodes and those of their bodies, each after what it reads.
std::vector<PlacedNode> Flatten(const OnnxGraph& graph) {
  std::vector<PlacedNode> nodes;
  for (const OnnxNode& node : graph.nodes) {
    for (const auto& [name, attribute] : node.attributes) {
      const auto* body = std::get_if<std::shared_ptr<const OnnxGraph>>(&attribute);
      if (!body) continue;
      for (const OnnxNode& inner : (*body)->nodes) {
        nodes.push_back({&inner, node.op == "If" ? body->get() : nullptr});
      }
    }
    nodes.push_back({&node});
  }
  return nodes;
}

const OnnxGraph* BranchHolding(const std::vector<PlacedNode>& nodes,
                               const std::vector<Anchor>& anchors) {
  std::set<std::string> anchored;
  for (const Anchor& anchor : anchors) anchored.insert(anchor.value);
  const auto is_anchored = [&](const std::string& name) { return anchored.contains(name); };
  for (const auto& [node, branch] : nodes) {
    if (branch && std::ranges::any_of(node->outputs, is_anchored)) return branch;
  }
  return nullptr;
}

// A branch's own outputs are preferred to anchors, so that what it hands back is checked too.
void ChooseOutputs(BodyModel& model, const std::vector<Anchor>& anchors, const OnnxGraph* branch) {
  if (branch && branch->outputs.size() == model.source.outputs.size()) {
    model.onnx.graph.outputs = branch->outputs;
    return;
  }
  for (SourceOutput& output : std::exchange(model.source.outputs, {})) {
    const auto anchor = std::ranges::find(anchors, output.edge, &Anchor::edge);
    if (anchor == anchors.end()) continue;
    model.onnx.graph.outputs.push_back({anchor->value});
    model.source.outputs.push_back(std::move(output));
  }
}

// Adds the nodes that lead from `given` to the graph's outputs. Gives the names that they read.
std::set<std::string> TakeNodes(const std::vector<PlacedNode>& nodes,
                                const std::set<std::string>& given, OnnxGraph& graph) {
  std::set<std::string> wanted = given;
  for (const OnnxValueInfo& output : graph.outputs) wanted.insert(output.name);
  for (const PlacedNode& placed : std::views::reverse(nodes)) {
    bool needed = false;
    for (const std::string& name : placed.node->outputs) {
      needed |= !given.contains(name) && wanted.erase(name) > 0;
    }
    if (!needed) continue;
    for (const std::string& name : NamesReadBy(*placed.node)) {
      if (!name.empty()) wanted.insert(name);
    }
    OnnxNode& taken = graph.nodes.emplace_back(*placed.node);
    for (std::string& name : taken.outputs) {
      if (given.contains(name)) name.clear();
    }
  }
  std::ranges::reverse(graph.nodes);
  return wanted;
}

// Whether the outputs follow from the elements of an input that is not given. A pass may have
// merged a body's first node with one outside, and all before that would then be rounded anew.
bool ReachesAround(const OnnxGraph& graph, const std::set<std::string>& given) {
  std::set<std::string> read;
  for (const OnnxValueInfo& output : graph.outputs) read.insert(output.name);
  const auto is_read = [&](const std::string& name) { return read.contains(name); };
  for (const OnnxNode& node : std::views::reverse(graph.nodes)) {
    if (!ReadsElements(node) || std::ranges::none_of(node.outputs, is_read)) continue;
    for (const std::string& name : NamesReadBy(node)) read.insert(name);
  }
  return std::ranges::any_of(graph.inputs, [&](const OnnxValueInfo& input) {
    return is_read(input.name) && !given.contains(input.name);
  });
}

}  // namespace

std::optional<BodyModel> CutOut(const OnnxModel& file, const SourceGraph& subgraph,
                                const AnchoredBody& body) {
  BodyModel model = {subgraph, {.opsets = file.opsets, .metadata = body.metadata}};
  OnnxGraph& graph = model.onnx.graph;
  const std::vector<Anchor> anchors = LoadAnchors(subgraph, model.onnx);
  const std::vector<PlacedNode> nodes = Flatten(file.graph);
  ChooseOutputs(model, anchors, BranchHolding(nodes, anchors));
  if (graph.outputs.empty()) return std::nullopt;

  std::set<std::string> given;
  for (const auto& [edge, value] : anchors) {
    if (!subgraph.nodes[edge.node].is_operator()) given.insert(value);
  }
  std::set<std::string> wanted = TakeNodes(nodes, given, graph);
  for (const OnnxInitializer& initializer : file.graph.initializers) {
    if (wanted.erase(initializer.name) > 0) graph.initializers.push_back(initializer);
  }
  for (const std::string& name : wanted) {
    const bool is_input = std::ranges::count(file.graph.inputs, name, &OnnxValueInfo::name) > 0;
    if (!is_input && !given.contains(name)) return std::nullopt;
    graph.inputs.push_back({name});
  }
  if (ReachesAround(graph, given)) return std::nullopt;
  return model;
}

}  // namespace onnxferry::check
