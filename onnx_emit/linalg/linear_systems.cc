#include "onnx_emit/linalg/linear_systems.h"

#include "onnx_emit/linalg/matrices.h"

namespace onnxferry {
namespace {

// Householder's reflection in the plane normal to `v`, whose squared length is 2 or 0.
Value Reflected(Value x, Value v) { return x - v * MatMul(Transposed(v), x); }

// The normal of the reflection that clears `column` below row `k`.
Value Reflector(Value column, Value k) {
  const Value row = CellsOf(column).row;
  // Scaled, so that no square overflows or vanishes.
  const Value rest = Where(row >= k, column, 0);
  const Value scaled = rest / ReduceMax(Abs(rest), {-2}, true);
  const Value length = Sqrt(ReduceSum(scaled * scaled, {-2}, true));
  const Value head = RowAt(scaled, k);
  const Value v = Where(row == k, Where(head < 0, head - length, head + length), scaled);
  const Value is_clear = ReduceSum(Where(row > k, Abs(column), 0), {-2}, true) == 0;
  return Where(is_clear, 0, v / Sqrt(length * (length + Abs(head))));
}

}  // namespace

Elimination Eliminate(Value x) {
  const Value row = CellsOf(x).row;
  auto eliminate = [&](Value k, const Values& states) -> Step {
    const Value best = ArgMax(Where(row >= k, Abs(ColumnAt(states[0], k)), -1), -2, true);
    const Value source = Where(row == k, best, Where(row == best, k, row));
    const Value swapped = GatherElements(states[0], Expand(source, x.shape()), -2);
    const Value pivot = ColumnAt(RowAt(swapped, k), k);
    const Value factors = ColumnAt(swapped, k) / Where(pivot == 0, 1, pivot);
    return {.states = {Where(row > k, swapped - factors * RowAt(swapped, k), swapped)},
            .rows = {Squeeze(Where(best == k, pivot, -pivot), {-2, -1})}};
  };
  const Steps steps = Loop(x.builder(), x.size(-2), {}, {x}, eliminate);
  return {steps.states[0], steps.stacked[0]};
}

Value Solve(Value a, Value b) {
  const Size order = RequireEqual(b.size(-2), OrderOfSquare(a), "the rows of the right side");
  const Values sides = Split(Eliminate(Concat({a, b}, -1)).upper, -1, {order, b.size(-1)});
  return SolveTriangular(sides[0], sides[1], /*lower=*/false);
}

Value SolveTriangular(Value a, Value b, bool lower) {
  const Size order = RequireEqual(b.size(-2), OrderOfSquare(a), "the rows of the right side");
  const Value row = CellsOf(b).row;
  auto substitute = [&](Value turn, const Values& states) -> Step {
    const Value k = lower ? turn : (order - 1) - turn;
    const Value column = ColumnAt(a, k);
    const Value solved = RowAt(states[0], k) / RowAt(column, k);
    const Value others = Where(lower ? row > k : row < k, states[0] - column * solved, states[0]);
    return {{Where(row == k, solved, others)}};
  };
  return Loop(a.builder(), order, {}, {b}, substitute).states[0];
}

Value Cholesky(Value x) {
  const Size order = OrderOfSquare(x);
  const Cells cells = CellsOf(x);
  auto factor = [&](Value k, const Values& states) -> Step {
    const Value column = ColumnAt(states[0], k);
    const Value found = Where(cells.row >= k, column / Sqrt(RowAt(column, k)), 0);
    return {{Where(cells.column == k, found, states[0] - found * Transposed(found))}};
  };
  return Loop(x.builder(), order, {}, {x}, factor).states[0];
}

Qr DecomposeQr(Value x, const Size& count) {
  const Value identity = IdentityFor(x, count);
  const Value column = CellsOf(identity).column;
  auto clear = [&](Value k, const Values& states) -> Step {
    const Value v = Reflector(ColumnAt(states[0], k), k);
    return {{Reflected(states[0], v), Where(column == k, v, states[1])}};
  };
  const Values cleared = Loop(x.builder(), count, {}, {x, identity}, clear).states;
  // Undoing the reflections from the last one back never needs more than `count` columns.
  auto undo = [&](Value turn, const Values& states) -> Step {
    return {{Reflected(states[0], ColumnAt(cleared[1], (count - 1) - turn))}};
  };
  return {Loop(x.builder(), count, {}, {identity}, undo).states[0],
          Triangle(Narrow(cleared[0], -2, 0, count), /*lower=*/false)};
}

}  // namespace onnxferry
