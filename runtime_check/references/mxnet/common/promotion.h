#pragma once

// The type promotion of MXNet's NumPy operators.

#include "runtime_check/references/mxnet/common/elementwise.h"

namespace onnxferry::mxnet {

inline DType TypePromotion(DType a, DType b) {
  if (a == b || b == kBool) return a;
  if (a == kBool) return b;
  if (IsFloat(a) != IsFloat(b)) return IsFloat(a) ? a : b;
  if (IsFloat(a) && SizeOf(a) == SizeOf(b)) return kFloat32;
  if (IsSignedInteger(a) == IsSignedInteger(b)) return SizeOf(a) > SizeOf(b) ? a : b;
  if (IsSignedInteger(b)) std::swap(a, b);
  if (SizeOf(a) > SizeOf(b)) return a;
  Require(b != kUint64, "no type holds both uint64 and ", ToString(a), "; cast one of the inputs");
  return b == kUint8 ? kInt16 : b == kUint16 ? kInt32 : kInt64;
}

template <BinaryFormula Formula>
Tensor Promoting(const Tensor& a, const Tensor& b) {
  const DType dtype = TypePromotion(a.dtype(), b.dtype());
  return Formula(a.As(dtype), b.As(dtype));
}

}  // namespace onnxferry::mxnet
