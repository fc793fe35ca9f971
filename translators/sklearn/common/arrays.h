#pragma once

// Fitted arrays in the graph, with NumPy's rules for mixing types.

#include "onnx_emit/ops.h"

namespace onnxferry::sklearn {

// The type in which NumPy combines an array of floats with any other.
DType Promoted(DType a, DType b);

// Floats stay as they are, and anything else becomes float64.
Value AsFloats(Value x);

// A fitted array as a constant of x's type.
Value Like(Value x, const Tensor& array);

// x in the type of its sum or product with `array`.
Value PromotedFor(Value x, const Tensor& array);

// x times the transpose of `coef` [outputs, features], plus `intercept`, which may be left out.
Value Affine(Value x, const Tensor& coef, const Tensor& intercept = {});

}  // namespace onnxferry::sklearn
