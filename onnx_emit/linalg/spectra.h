#pragma once

// Singular values and eigenvalues of the float matrices in the last two axes, by Jacobi's rotations
// in a Loop that runs until they converge. The sign of each vector is arbitrary.

#include "onnx_emit/ops.h"

namespace onnxferry {

// x = left diag(values) right. The values descend, and are as many as the lesser of the two sizes.
struct Svd {
  Value left;
  Value values;
  Value right;
};
Svd DecomposeSvd(Value x);

// The values ascend, and the vectors are rows. Reads only the lower triangle.
struct Eigenpairs {
  Value values;
  Value vectors;
};
Eigenpairs DecomposeSymmetric(Value x);

}  // namespace onnxferry
