#include "onnx_emit/linalg/spectra.h"

#include "onnx_emit/linalg/linear_systems.h"
#include "onnx_emit/linalg/matrices.h"
#include "onnx_emit/reductions.h"

namespace onnxferry {
namespace {

Value RowDots(Value a, Value b) { return ReduceSum(a * b, {-1}, true); }

// A unit for each matrix, in which no square of an element overflows.
Value UnitOf(Value x) {
  const Value peak = ReduceMax(Abs(x), {-2, -1}, true);
  return Where(peak == 0, 1, peak);
}

// Rotates pairs of rows until no two are oblique. Takes and gives the rows, the rotation so far,
// and whether any turned. In round r, row i meets row r - i, so that each pair meets once.
Values Sweep(const Values& start) {
  Builder& builder = start[0].builder();
  const Size count = start[0].size(-2);
  const Value own = Iota(builder, count);
  auto rotate = [&](Value round, const Values& states) -> Step {
    const Value rows = states[0];
    const Value partner = Mod(round - own + count, count);
    auto of_partner = [&](Value x) { return Gather(x, partner, -2); };
    const Value square = RowDots(rows, rows);
    // Both rows of a pair must see the very same number.
    const Value dot = Gather(RowDots(rows, of_partner(rows)), Minimum(own, partner), -2);
    const Value noise = 4 * Epsilon(rows.dtype()) * Sqrt(square * of_partner(square));
    const Value turns = Unsqueeze(own != partner, {1}) & (Abs(dot) > noise);

    const Value ratio = (of_partner(square) - square) / (2 * dot);
    const Value is_ahead = (ratio > 0) | ((ratio == 0) & Unsqueeze(own < partner, {1}));
    const Value slope = 1 / (Abs(ratio) + Sqrt(1 + ratio * ratio));
    const Value tangent = Where(turns, Where(is_ahead, slope, -slope), 0);
    const Value secant = Sqrt(1 + tangent * tangent);
    auto rotated = [&](Value x) { return (x - tangent * of_partner(x)) / secant; };
    return {{rotated(rows), rotated(states[1]),
             states[2] | ReduceAny(turns, AxisRange(0, turns.rank()))}};
  };
  return Loop(builder, count, {}, {start[0], start[1], builder.Scalar(kBool, 0)}, rotate).states;
}

// The orthogonal matrix that makes the rows of `x` orthogonal to each other.
Value Orthogonalizer(Value x) {
  constexpr int kMostSweeps = 60;  // Convergence is quadratic, and takes about ten.
  auto sweep = [](Value, const Values& states) -> Step {
    const Values swept = Sweep(states);
    return {.states = {swept[0], swept[1]}, .go_on = swept[2]};
  };
  const Value start = x.builder().Scalar(kBool, 1);
  return Loop(x.builder(), kMostSweeps, start, {x, IdentityFor(x, x.size(-2))}, sweep).states[1];
}

// Sorts the rows by their keys, which are a column.
Value SortedRows(Value x, Value keys, bool descending) {
  const Value order = TopK(keys, x.size(-2), -2, descending).indices;
  return GatherElements(x, Expand(order, x.shape()), -2);
}

// For matrices with no more rows than columns.
Svd SvdOfWide(Value x) {
  const Value unit = UnitOf(x);
  x = x / unit;
  Value rotation = Orthogonalizer(x);
  const Value unsorted = MatMul(rotation, x);
  rotation = SortedRows(rotation, RowDots(unsorted, unsorted), /*descending=*/true);
  const Value rows = MatMul(rotation, x);
  // Unlike dividing by its length, this finds a direction for a row of zeros too.
  const Value directions = Transposed(DecomposeQr(Transposed(rows), x.size(-2)).q);
  return {.left = Transposed(rotation),
          .values = Squeeze(Sqrt(RowDots(rows, rows)) * unit, {-1}),
          .right = Where(RowDots(rows, directions) < 0, -directions, directions)};
}

}  // namespace

Svd DecomposeSvd(Value x) {
  const Size count = Min(x.size(-2), x.size(-1));
  RequireAtLeast(count, 1, "each size of the matrix");
  if (count == x.size(-2)) return SvdOfWide(x);
  const auto [q, r] = DecomposeQr(x, count);
  Svd svd = SvdOfWide(r);
  svd.left = MatMul(q, svd.left);
  return svd;
}

Eigenpairs DecomposeSymmetric(Value x) {
  const Size order = OrderOfSquare(x);
  RequireAtLeast(order, 1, "each size of the matrix");
  const auto [row, column] = CellsOf(x);
  x = Where(column <= row, x, Transposed(x));
  // Once a shift has made every eigenvalue positive, the singular vectors are the eigenvectors.
  const Value scaled = x / UnitOf(x);
  const Value shift = 2 * Sqrt(ReduceSum(scaled * scaled, {-2, -1}, true));
  const Value vectors = Orthogonalizer(Where(row == column, scaled + shift, scaled));
  const Value values = RowDots(MatMul(vectors, x), vectors);
  return {Squeeze(SortedRows(values, values, /*descending=*/false), {-1}),
          SortedRows(vectors, values, /*descending=*/false)};
}

}  // namespace onnxferry
