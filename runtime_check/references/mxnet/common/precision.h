#pragma once

#include "core/tensor.h"

namespace onnxferry::mxnet {

// Widens a 16-bit float to float32, so that a formula of several steps rounds only once.
inline Tensor AtLeastSingle(const Tensor& x) {
  return x.dtype() == kFloat16 || x.dtype() == kBFloat16 ? x.As(kFloat32) : x;
}

}  // namespace onnxferry::mxnet
