#include "frontend/source_graph.h"

#include <algorithm>

namespace onnxferry {

std::vector<int> SourceGraph::LiveNodes() const {
  std::vector<bool> live(nodes.size());
  for (const SourceOutput& output : outputs) live[output.edge.node] = true;
  std::vector<int> ids;
  for (int id = static_cast<int>(nodes.size()) - 1; id >= 0; --id) {
    if (!live[id]) continue;
    ids.push_back(id);
    for (Edge input : nodes[id].inputs) live[input.node] = true;
  }
  std::ranges::reverse(ids);
  return ids;
}

std::vector<int> SourceGraph::LiveInputs() const {
  std::vector<int> ids = LiveNodes();
  std::erase_if(ids, [&](int id) { return nodes[id].kind != SourceNode::Kind::kInput; });
  return ids;
}

}  // namespace onnxferry
