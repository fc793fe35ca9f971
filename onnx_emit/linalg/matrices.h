#pragma once

// The matrices in the last two axes of a value.

#include "onnx_emit/ops.h"

namespace onnxferry {

// Demands square matrices.
Size OrderOfSquare(Value x);

Value Transposed(Value x);
inline Value TransposedIf(bool transposed, Value x) { return transposed ? Transposed(x) : x; }

// The row and the column of each element of a matrix, as int64 values that broadcast.
struct Cells {
  Value row;
  Value column;
};
Cells CellsOf(Builder& builder, const Size& rows, const Size& columns);
Cells CellsOf(Value x);

// For an int64 scalar `k`. Each stays a matrix, so that it broadcasts against `x`.
Value RowAt(Value x, Value k);
Value ColumnAt(Value x, Value k);

// Zeroes what lies on the other side of the diagonal.
Value Triangle(Value x, bool lower);

// For each matrix of `x`, one with as many rows and with ones on its diagonal.
Value IdentityFor(Value x, const Size& columns);

}  // namespace onnxferry
