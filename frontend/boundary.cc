#include "frontend/boundary.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace onnxferry {

void StandInForInputs(SourceGraph& graph, std::map<int, SourceNode> operators) {
  if (operators.empty()) return;
  std::vector<int> order(graph.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto others = std::ranges::stable_partition(
      order, [&](int id) { return graph.nodes[id].kind == SourceNode::Kind::kInput; });

  SourceGraph result{.outputs = graph.outputs, .attributes = graph.attributes};
  std::vector<int> new_ids(graph.nodes.size());
  const auto append = [&](int id, SourceNode node) {
    for (Edge& edge : node.inputs) edge.node = new_ids[edge.node];
    result.nodes.push_back(std::move(node));
    result.ids_in_file.push_back(graph.IdInFile(id));
    return static_cast<int>(result.nodes.size()) - 1;
  };
  for (int id : std::span(order.begin(), others.begin())) {
    new_ids[id] = append(id, std::move(graph.nodes[id]));
  }
  std::map<int, int> stand_ins;
  for (auto& [id, node] : operators) stand_ins[id] = append(id, std::move(node));
  for (const auto& [id, stand_in] : stand_ins) new_ids[id] = stand_in;
  for (int id : others) new_ids[id] = append(id, std::move(graph.nodes[id]));
  for (SourceOutput& output : result.outputs) output.edge.node = new_ids[output.edge.node];
  graph = std::move(result);
}

}  // namespace onnxferry
