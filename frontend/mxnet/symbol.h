#pragma once

// MXNet's symbol JSON, of every version.

#include <string_view>

#include "frontend/source_graph.h"

namespace onnxferry::mxnet {

// Every variable comes back as an input, with the attributes that the file gives it.
SourceGraph ParseSymbol(std::string_view json);

// Gives an operator its canonical name, and removes the hints that have no effect on its result.
void Canonicalize(SourceNode& node);

}  // namespace onnxferry::mxnet
