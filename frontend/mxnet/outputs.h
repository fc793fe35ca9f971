#pragma once

#include <string>

#include "frontend/source_graph.h"

namespace onnxferry::mxnet {

// How many outputs of the node MXNet shows. Some operators have more, for training.
int VisibleOutputCount(const SourceNode& node);

// The name that MXNet's `list_outputs` gives: "fc1_output", "split0_output2".
std::string OutputName(const SourceNode& node, int output);

}  // namespace onnxferry::mxnet
