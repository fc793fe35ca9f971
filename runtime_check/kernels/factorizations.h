#pragma once

// Linear algebra on the matrices in the last two axes. Operands of any dtype give float64.

#include "core/tensor.h"

namespace onnxferry::kernels {

Tensor Determinant(const Tensor& x);

// The x for which a x = b, where both have the same batch axes. Rejects a singular matrix.
Tensor Solve(const Tensor& a, const Tensor& b);
// Reads only one triangle of `a`, and divides by its diagonal whatever that holds.
Tensor SolveTriangular(const Tensor& a, const Tensor& b, bool lower);

// The lower factor, from the lower triangle. Rejects a matrix that is not positive definite.
Tensor Cholesky(const Tensor& x);

// These give factors whose inner size is the lesser of the two.

// Q and R, with LAPACK's signs.
Tensors Qr(const Tensor& x);
// U, the descending singular values as a column, and the transpose of V.
Tensors Svd(const Tensor& x);

// From the lower triangle: the eigenvectors as rows, and the ascending eigenvalues as a column.
Tensors SymmetricEigenpairs(const Tensor& x);

}  // namespace onnxferry::kernels
