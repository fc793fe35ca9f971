#pragma once

#include "frontend/source_model.h"

namespace onnxferry::mxnet {

// Follows an input through the operators that only move it, to those that show what it holds,
// inside loops and branches too.
InputRole InferRole(const SourceGraph& graph, int input, const TypeLookup& type_of);

// Whether an input is both an index and an operand of arithmetic, as ids that make a mask are, or
// reaches a layer with float weights, as pixels do. The input has its float type in `graph`, and
// the answer is no if it then meets an operand of another type.
bool IsUsedAsFloats(const SourceGraph& graph, int input);

}  // namespace onnxferry::mxnet
