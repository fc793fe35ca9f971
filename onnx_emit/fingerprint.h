#pragma once

// Short keys that are equal for equal constants, and for nodes that compute the same.

#include <string>

#include "onnx_emit/graph.h"

namespace onnxferry {

std::string Fingerprint(const Tensor& tensor);
// Not for a node with bodies.
std::string Fingerprint(const Node& node);

}  // namespace onnxferry
