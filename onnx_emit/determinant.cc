#include "onnx_emit/determinant.h"

namespace onnxferry {
namespace {

// Gaussian elimination with partial pivoting. Gives the pivots along a new first axis, each negated
// if rows were swapped to find it, so that their product is the determinant.
Value SignedPivots(Value x) {
  const Size order = RequireEqual(x.size(-2), x.size(-1), "the rows of a square matrix");
  const Value rows = Iota(x.builder(), order);
  auto eliminate = [&](Value k, const Values& states) -> Step {
    const Value candidates = Where(rows >= k, Abs(Gather(states[0], k, -1)), -1);
    const Value best = ArgMax(candidates, -1, true);
    const Value source = Where(rows == k, best, Where(rows == best, k, rows));
    const Value swapped = GatherElements(states[0], Expand(Unsqueeze(source, {-1}), x.shape()), -2);
    const Value pivot_row = Gather(swapped, k, -2);
    const Value pivot = Gather(pivot_row, Unsqueeze(k, {0}), -1);
    const Value factors = Gather(swapped, k, -1) / Where(pivot == 0, 1, pivot);
    return {.states = {swapped - Unsqueeze(factors, {-1}) * Unsqueeze(pivot_row, {-2})},
            .rows = {Squeeze(Where(best == k, pivot, -pivot), {-1})}};
  };
  return Loop(x.builder(), order, {}, {x}, eliminate).stacked[0];
}

}  // namespace

Value Determinant(Value x) {
  RequireEqual(x.size(-2), x.size(-1), "the rows of a square matrix");
  if (Runs(x.builder(), "Det", x.dtype())) return Emit("Det", {x}, {}, x.sizes(0, -2));
  return ReduceProd(SignedPivots(x), {0});
}

SignedLog LogDeterminant(Value x) {
  const Value pivots = SignedPivots(x);
  return {ReduceProd(Sign(pivots), {0}), ReduceSum(Log(Abs(pivots)), {0})};
}

}  // namespace onnxferry
