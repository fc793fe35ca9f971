#pragma once

#include "frontend/source_graph.h"

namespace onnxferry::mxnet {

// Makes every float input, weight and result float32.
void ConvertToFloat32(SourceGraph& graph);

// Runs convolutions, dense layers, embeddings and what merely follows them in float16, with casts
// around. Everything else, which may hold ids, masks, tiny epsilons or large sums, is float32, and
// so are the graph's inputs and outputs, and any layer that such a value reaches before it is
// normalised. This inserts nodes, so it changes their positions.
void ConvertToMixedFloat16(SourceGraph& graph);

}  // namespace onnxferry::mxnet
