#pragma once

// Adapters that make MXNet's elementwise operators out of plain formulas.

#include "frontend/mxnet/attrs/elementwise.h"
#include "runtime_check/kernels/elementwise.h"

namespace onnxferry::mxnet {

// Applies a function of <cmath> as MXNet does: integers go in as double.
template <float (*InSingle)(float), double (*InDouble)(double)>
Tensor CMath(const Tensor& x) {
  return kernels::MapFloats(x, []<typename T>(T v) {
    if constexpr (std::is_same_v<T, float>) {
      return InSingle(v);
    } else {
      return InDouble(v);
    }
  });
}

// For the formulas that MXNet works out in float32, unless the operands are float64.
template <typename Formula>
Tensor MapInSingle(const Tensor& x, const Formula& formula) {
  return x.dtype() == kFloat64 ? kernels::MapIn<double>(x, formula)
                               : kernels::MapIn<float>(x, formula);
}
template <typename Formula>
Tensor ZipInSingle(const Tensor& a, const Tensor& b, const Formula& formula) {
  return a.dtype() == kFloat64 ? kernels::ZipIn<double>(a, b, formula)
                               : kernels::ZipIn<float>(a, b, formula);
}

using BinaryFormula = Tensor (*)(const Tensor&, const Tensor&);

inline void RequireOneShape(const Tensor& a, const Tensor& b) {
  if (a.shape() == b.shape()) return;
  Reject("expected operands of one shape, but found ", ToString(a.shape()), " and ",
         ToString(b.shape()));
}

template <BinaryFormula Formula>
Tensor SameShape(const Tensor& a, const Tensor& b) {
  RequireOneShape(a, b);
  return Formula(a, b);
}

template <BinaryFormula Formula>
Tensor ScalarOnRight(const Tensor& x, const ScalarAttrs& attrs) {
  DType dtype = x.dtype();
  if (dtype == kBool) dtype = kInt64;
  if (IsInteger(dtype) && !attrs.is_int) dtype = kFloat64;
  return Formula(x.As(dtype), Tensor::Scalar(attrs.scalar).As(dtype));
}

template <BinaryFormula Formula>
Tensor Swapped(const Tensor& a, const Tensor& b) {
  return Formula(b, a);
}

template <BinaryFormula Formula>
Tensor ScalarOnLeft(const Tensor& x, const ScalarAttrs& attrs) {
  return ScalarOnRight<Swapped<Formula>>(x, attrs);
}

}  // namespace onnxferry::mxnet
