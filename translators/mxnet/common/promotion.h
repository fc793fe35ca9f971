#pragma once

// The type promotion of MXNet's NumPy operators.

#include "core/error.h"
#include "onnx_emit/ops.h"

namespace onnxferry::mxnet {

// The narrowest type that holds both, except that any float type beats any integer.
inline DType PromotedType(DType a, DType b) {
  if (IsFloat(a) != IsFloat(b)) return IsFloat(a) ? a : b;
  for (DType dtype : kAllDTypes) {
    if (IsFloat(dtype) == IsFloat(a) && Holds(dtype, a) && Holds(dtype, b)) return dtype;
  }
  Reject("no type holds both ", ToString(a), " and ", ToString(b), "; cast one of the inputs");
}

// Booleans count as 0 and 1, and any result but 0 is true.
template <auto Formula>
Value Promoting(Value a, Value b) {
  const DType dtype = PromotedType(a.dtype(), b.dtype());
  const DType lane = dtype == kBool ? kInt32 : dtype;
  return Cast(Formula(Cast(a, lane), Cast(b, lane)), dtype);
}

}  // namespace onnxferry::mxnet
