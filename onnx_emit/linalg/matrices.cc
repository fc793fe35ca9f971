#include "onnx_emit/linalg/matrices.h"

namespace onnxferry {

Size OrderOfSquare(Value x) {
  return RequireEqual(x.size(-2), x.size(-1), "the rows of a square matrix");
}

Value Transposed(Value x) { return MoveAxis(x, -1, -2); }

Cells CellsOf(Builder& builder, const Size& rows, const Size& columns) {
  return {Unsqueeze(Iota(builder, rows), {1}), Iota(builder, columns)};
}

Cells CellsOf(Value x) { return CellsOf(x.builder(), x.size(-2), x.size(-1)); }

Value RowAt(Value x, Value k) { return Gather(x, Unsqueeze(k, {0}), -2); }
Value ColumnAt(Value x, Value k) { return Gather(x, Unsqueeze(k, {0}), -1); }

Value Triangle(Value x, bool lower) {
  const auto [row, column] = CellsOf(x);
  return Where(lower ? column <= row : column >= row, x, 0);
}

Value IdentityFor(Value x, const Size& columns) {
  const auto [row, column] = CellsOf(x.builder(), x.size(-2), columns);
  Sizes shape = x.shape();
  shape.back() = columns;
  return Expand(Cast(row == column, x.dtype()), shape);
}

}  // namespace onnxferry
