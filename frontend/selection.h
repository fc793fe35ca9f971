#pragma once

#include <string_view>

#include "frontend/source_graph.h"

namespace onnxferry {

// Finds the output that a user means by `spec`, which is one of these:
//
//   the name of one of the graph's outputs
//   NAME, NAME_output      the first output of the node NAME
//   NAME_outputK           its output K
//   #ID, #ID:K             the same, by the node's position in the graph
//
// Rejects a name that several nodes share, with their ids, and an unknown one, with the nearest.
SourceOutput SelectOutput(const SourceGraph& graph, std::string_view spec);

}  // namespace onnxferry
