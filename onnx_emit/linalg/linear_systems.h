#pragma once

// Direct methods for the float matrices in the last two axes. ONNX has no operator for any of them,
// so each is a Loop with one turn for each row. Operands have the same batch axes. A matrix that
// has no solution or factor gives infinities or NaN.

#include "onnx_emit/ops.h"

namespace onnxferry {

// Gaussian elimination with partial pivoting, of matrices with no more rows than columns.
struct Elimination {
  Value upper;  // What lies below the diagonal is left over from rounding.
  // Along a new first axis. Each is negated if rows were swapped to find it, so that their product
  // is the determinant.
  Value pivots;
};
Elimination Eliminate(Value x);

// The x for which a x = b.
Value Solve(Value a, Value b);
// Reads only one triangle of `a`.
Value SolveTriangular(Value a, Value b, bool lower);

// The lower factor, from the lower triangle.
Value Cholesky(Value x);

// With LAPACK's signs. `q` has `count` columns, which must be the lesser of the two sizes.
struct Qr {
  Value q;
  Value r;
};
Qr DecomposeQr(Value x, const Size& count);

}  // namespace onnxferry
