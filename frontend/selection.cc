#include "frontend/selection.h"

#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/error.h"
#include "frontend/nearest_names.h"

namespace onnxferry {
namespace {

constexpr std::string_view kOutputSuffix = "_output";

SourceOutput SelectById(const SourceGraph& graph, const std::string& spec) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(spec.substr(1), absl::MaxSplits(':', 1));
  int wanted = 0;
  int output = 0;
  Require(absl::SimpleAtoi(parts.first, &wanted) &&
              (parts.second.empty() || absl::SimpleAtoi(parts.second, &output)) && output >= 0,
          "cannot read \"", spec, "\": write #ID or #ID:OUTPUT, with whole numbers");
  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    if (graph.IdInFile(id) != wanted) continue;
    std::string name = graph.nodes[id].name + std::string(kOutputSuffix);
    if (output > 0) absl::StrAppend(&name, output);
    return {name, {id, output}};
  }
  Reject("there is no node #", wanted, ": the graph has ", graph.nodes.size(), " nodes");
}

std::set<Edge> OutputsOfNodesNamed(const SourceGraph& graph, std::string_view name, int output) {
  std::set<Edge> edges;
  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    if (graph.nodes[id].name == name) edges.insert({id, output});
  }
  return edges;
}

// Everything that `spec` names, in the first of its readings that names anything.
std::set<Edge> EdgesNamed(const SourceGraph& graph, const std::string& spec) {
  std::set<Edge> edges;
  for (const SourceOutput& output : graph.outputs) {
    if (output.name == spec) edges.insert(output.edge);
  }
  if (edges.empty()) edges = OutputsOfNodesNamed(graph, spec, 0);

  const size_t suffix = spec.rfind(kOutputSuffix);
  if (!edges.empty() || suffix == std::string::npos) return edges;
  const std::string digits = spec.substr(suffix + kOutputSuffix.size());
  int output = 0;
  if (!digits.empty() && (!absl::SimpleAtoi(digits, &output) || output < 0)) return {};
  return OutputsOfNodesNamed(graph, spec.substr(0, suffix), output);
}

}  // namespace

SourceOutput SelectOutput(const SourceGraph& graph, std::string_view spec) {
  const std::string name(spec);
  if (name.starts_with('#')) return SelectById(graph, name);

  const std::set<Edge> edges = EdgesNamed(graph, name);
  if (edges.empty()) {
    std::vector<std::string> layers;
    for (const SourceNode& node : graph.nodes) {
      if (node.is_operator()) layers.push_back(node.name);
    }
    const std::string hint = DidYouMean(spec.substr(0, spec.rfind(kOutputSuffix)), layers);
    Reject("no layer is named \"", name, "\"",
           hint.empty() ? "; `onnxferry inspect` lists the layers" : hint);
  }
  if (edges.size() > 1) {
    const auto append_id = [&](std::string* text, Edge edge) {
      absl::StrAppend(text, "#", graph.IdInFile(edge.node), ":", edge.output);
    };
    Reject(edges.size(), " layers are named \"", name,
           "\"; choose one by its id: ", absl::StrJoin(edges, ", ", append_id));
  }
  return {name, *edges.begin()};
}

}  // namespace onnxferry
