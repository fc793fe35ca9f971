#pragma once

#include "frontend/source_model.h"

namespace onnxferry::mxnet {

// Follows an input through the operators that only move it, to those that show what it holds.
InputRole InferRole(const SourceGraph& graph, int input, const TypeLookup& type_of);

}  // namespace onnxferry::mxnet
