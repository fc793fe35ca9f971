#include "onnx_emit/linalg/determinant.h"

#include "onnx_emit/linalg/linear_systems.h"
#include "onnx_emit/linalg/matrices.h"

namespace onnxferry {

Value Determinant(Value x) {
  OrderOfSquare(x);
  if (Runs(x.builder(), "Det", x.dtype())) return Emit("Det", {x}, {}, x.sizes(0, -2));
  return ReduceProd(Eliminate(x).pivots, {0});
}

SignedLog LogDeterminant(Value x) {
  OrderOfSquare(x);
  const Value pivots = Eliminate(x).pivots;
  return {ReduceProd(Sign(pivots), {0}), ReduceSum(Log(Abs(pivots)), {0})};
}

}  // namespace onnxferry
