#pragma once

// The formulas of MXNet's mshadow_op.h that the classic and the NumPy operators share, where they
// are more than a function of <cmath>. Two operands have one dtype, and broadcast.

#include "core/tensor.h"

namespace onnxferry::mxnet {

Tensor FlooredMod(const Tensor& a, const Tensor& b);
Tensor Power(const Tensor& a, const Tensor& b);
Tensor Hypotenuse(const Tensor& a, const Tensor& b);

Tensor Negative(const Tensor& x);
Tensor Magnitude(const Tensor& x);
Tensor SignOrZero(const Tensor& x);
Tensor RoundHalfDown(const Tensor& x);
Tensor Inverse(const Tensor& x);
Tensor Square(const Tensor& x);
Tensor Degrees(const Tensor& x);
Tensor Radians(const Tensor& x);
Tensor SoftSign(const Tensor& x);
Tensor Mish(const Tensor& x);

// std::lgamma writes the sign to a global, which threads must not share.
double LogGammaOf(double x);

// These give bool.
Tensor NotEqual(const Tensor& a, const Tensor& b);
Tensor IsLess(const Tensor& a, const Tensor& b);
Tensor IsLessOrEqual(const Tensor& a, const Tensor& b);
Tensor LogicalAnd(const Tensor& a, const Tensor& b);
Tensor LogicalOr(const Tensor& a, const Tensor& b);
Tensor LogicalXor(const Tensor& a, const Tensor& b);
Tensor LogicalNot(const Tensor& x);
Tensor IsNaN(const Tensor& x);

}  // namespace onnxferry::mxnet
