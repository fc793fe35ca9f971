#pragma once

// What references demand of their inputs, so that they never read out of bounds.

#include <string>

#include "core/error.h"
#include "core/tensor.h"

namespace onnxferry::mxnet {

inline void ExpectShape(const Tensor& x, const Shape& shape, const std::string& what) {
  if (x.shape() == shape) return;
  Reject(what, " must have the shape ", ToString(shape), ", but is ", ToString(x.type()));
}

inline void ExpectRank(const Tensor& x, int64_t rank, const std::string& what) {
  if (x.rank() != rank) Reject(what, " must have rank ", rank, ", but is ", ToString(x.type()));
}

}  // namespace onnxferry::mxnet
