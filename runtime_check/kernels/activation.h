#pragma once

// The transcendental functions that networks spend their time in. In float32 they are vectorised,
// within a few units in the last place, and the same on every processor. Integers are computed in
// double and truncated.

#include "core/tensor.h"

namespace onnxferry::kernels {

Tensor Exp(const Tensor& x);
Tensor Tanh(const Tensor& x);
Tensor Sigmoid(const Tensor& x);
Tensor Erf(const Tensor& x);
// x / 2 * (1 + erf(x / sqrt(2)))
Tensor Gelu(const Tensor& x);
// A NaN stays.
Tensor Relu(const Tensor& x);

Tensor Softmax(const Tensor& x, int64_t axis);
Tensor LogSoftmax(const Tensor& x, int64_t axis);

}  // namespace onnxferry::kernels
