#pragma once

#include "core/bytes.h"
#include "core/tensor.h"

namespace onnxferry {

// The numbers in a file, in place where their alignment allows. `data` must hold them all.
inline Tensor StoredTensor(DType dtype, const Shape& shape, const Bytes& data) {
  // In a file any byte but 0 means true, and a C++ bool may hold only 1.
  return Tensor::View(dtype == kBool ? kUint8 : dtype, shape, data.view.data(), data.Lease())
      .As(dtype);
}

}  // namespace onnxferry
