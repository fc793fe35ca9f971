#pragma once

#include <algorithm>

#include "frontend/mxnet/attrs/creation.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {

// The shape that an attribute states, with the sizes that it leaves to the node's consumers.
inline Shape ShapeOf(Interpreter& interpreter, const SourceNode& node, const ShapeAttrs& attrs) {
  const bool open = std::ranges::count(attrs.shape, attrs.open_size()) > 0;
  return open ? interpreter.ShapeLeftOpen(node) : attrs.shape;
}

}  // namespace onnxferry::mxnet
