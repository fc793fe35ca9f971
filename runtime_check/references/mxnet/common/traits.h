#pragma once

#include "frontend/source_graph.h"

namespace onnxferry::mxnet {

// Tells the check on which values MXNet's operators have no one answer.
void AddCheckTraits(SourceGraph& graph);

}  // namespace onnxferry::mxnet
