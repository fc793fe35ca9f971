#pragma once

// An anchor says which value of an ONNX file stands for which output of a source node. Anchors
// travel in the file's metadata, so that a later check can still name the node where a fault
// starts.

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

void StoreAnchors(const SourceGraph& graph, const std::vector<Anchor>& anchors, OnnxModel& model);

// Empty for a file that another exporter wrote, or that came from another graph.
std::vector<Anchor> LoadAnchors(const SourceGraph& graph, const OnnxModel& model);

}  // namespace onnxferry
