#pragma once

// MXNet's files do not say which variables are inputs and which are learned.

#include "frontend/mxnet/params.h"
#include "frontend/source_model.h"

namespace onnxferry::mxnet {

// Whether any of the arrays belongs to a variable of the graph.
bool Fits(const Params& params, const SourceGraph& graph);

// Makes a parameter of each variable that has an array in `params`, which may be null, and of each
// that should have one. The others stay inputs.
void BindVariables(SourceModel& model, const Params* params);

}  // namespace onnxferry::mxnet
