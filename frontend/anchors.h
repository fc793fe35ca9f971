#pragma once

// An anchor says which value of an ONNX file stands for which output of a source node. Anchors
// travel in the file's metadata, so that a later check can still name the node where a fault
// starts.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/onnx_model.h"
#include "frontend/source_graph.h"

namespace onnxferry {

// Several edges may share one value: an identity, or two nodes that compute the same. The value may
// be an input or an initializer. An edge whose value was optimised away has no anchor.
struct Anchor {
  Edge edge;
  std::string value;
};

// One translation of one subgraph of a node.
struct BodySite {
  int node = 0;
  int subgraph = 0;
  int serial = 0;  // Orders the translations, where a subgraph has several.

  auto operator<=>(const BodySite&) const = default;
};

// For a subgraph, `path` leads to it from the main graph.
void StoreAnchors(const SourceGraph& graph, const std::vector<Anchor>& anchors, OnnxModel& model,
                  std::span<const BodySite> path = {});

// Empty for a file that another exporter wrote, or that came from another graph.
std::vector<Anchor> LoadAnchors(const SourceGraph& graph, const OnnxModel& model);

struct AnchoredBody {
  BodySite site;
  bool is_first_copy = true;  // Of its subgraph.
  bool is_last_copy = true;
  std::map<std::string, std::string> metadata;  // As a model of the subgraph alone would have it.
};

// The subgraphs of the graph's own nodes that have anchors, in order.
std::vector<AnchoredBody> LoadAnchoredBodies(const SourceGraph& graph, const OnnxModel& model);

}  // namespace onnxferry
