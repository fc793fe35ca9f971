#pragma once

#include "frontend/mxnet/attrs/creation.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {

// The shape that an attribute states, with the sizes that it leaves to the node's consumers.
inline Sizes ShapeOf(Translation& translation, const ShapeAttrs& attrs) {
  if (attrs.shape.empty() && !attrs.np_shape) {
    Refuse("its whole shape is left to its consumers; state the shape in the symbol file");
  }
  Sizes shape;
  for (int64_t size : attrs.shape) {
    shape.push_back(size == attrs.open_size() ? translation.SizeLeftOpen(shape.size()) : size);
  }
  return shape;
}

}  // namespace onnxferry::mxnet
