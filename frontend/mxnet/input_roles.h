#pragma once

#include "frontend/source_model.h"

namespace onnxferry::mxnet {

// Follows an input through the operators that only move it, to those that show what it holds.
InputRole InferRole(const SourceGraph& graph, int input, const TypeLookup& type_of);

// Whether an input is both an index and an operand of arithmetic, as ids that make a mask are, or
// reaches a layer with float weights, as pixels do.
bool IsUsedAsFloats(const SourceGraph& graph, int input);

}  // namespace onnxferry::mxnet
