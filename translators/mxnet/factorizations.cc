// What MXNet leaves to LAPACK: solvers, inverses and factorisations. All of it is worked out in
// float64, so that an ill-conditioned matrix does not add our rounding errors to MXNet's own.

#include "frontend/mxnet/attrs/factorizations.h"

#include <algorithm>

#include "core/vectors.h"
#include "frontend/mxnet/attrs/linalg.h"
#include "onnx_emit/linalg/linear_systems.h"
#include "onnx_emit/linalg/matrices.h"
#include "onnx_emit/linalg/spectra.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value Wide(Value x) { return Cast(x, kFloat64); }

Value Matrices(Value x) {
  RequireRankAtLeast(x, 2, "the operand");
  return Wide(x);
}

// Integers give float64, and so does a mix of types.
DType ResultType(Value a, Value b) {
  return IsFloat(a.dtype()) && a.dtype() == b.dtype() ? a.dtype() : kFloat64;
}
Value ResultFor(Value x, Value result) { return Cast(result, ResultType(x, x)); }

void RequireSameBatch(Value a, Value b) {
  RequireRank(b, a.rank(), "the right side");
  RequireEqual(b.sizes(0, -2), a.sizes(0, -2), "the batch axes of the right side");
}

Value Inverse(Value x) {
  const Value a = Matrices(x);
  return ResultFor(x, Solve(a, IdentityFor(a, OrderOfSquare(a))));
}

Value NumpySolve(Value a, Value b) {
  if (b.rank() == a.rank() - 1) return Squeeze(NumpySolve(a, Unsqueeze(b, {-1})), {-1});
  RequireSameBatch(Matrices(a), b);
  return Cast(Solve(Wide(a), Wide(b)), ResultType(a, b));
}

Value TensorInverse(Value x, const TensorInverseAttrs& attrs) {
  const Sizes front = x.sizes(0, std::min(attrs.ind, x.rank()));
  const Sizes back = x.sizes(std::ssize(front));
  return Reshape(Inverse(Reshape(x, {Product(front), Product(back)})), Joined(back, front));
}

Value TensorSolve(Value a, Value b, const TensorSolveAttrs& attrs) {
  Ints order = AxisRange(0, a.rank());
  for (int64_t axis : attrs.a_axes) {
    std::erase(order, a.Axis(axis));
    order.push_back(a.Axis(axis));
  }
  a = Transpose(a, order);
  // With no axes to spare, MXNet counts from the other end, as a Python slice would.
  const int64_t first = a.rank() > b.rank() ? b.rank() : b.rank() - a.rank();
  const Sizes shape = a.sizes(std::min(first, a.rank()));
  const Value square = Reshape(a, {Product(a.sizes(0, -std::ssize(shape))), Product(shape)});
  return Reshape(NumpySolve(square, Reshape(b, {b.count()})), shape);
}

Value Trsm(Value a, Value b, const TrmmAttrs& attrs) {
  RequireSameBatch(Matrices(a), b);
  RequireSameDType(a, b);
  // BLAS does not read what it multiplies by zero.
  if (attrs.alpha == 0) return FullLike(b, 0);
  const bool flips = attrs.transpose != attrs.rightside;
  const Value x = SolveTriangular(TransposedIf(flips, Wide(a)),
                                  TransposedIf(attrs.rightside, Wide(b)), attrs.lower != flips);
  return ResultFor(b, TransposedIf(attrs.rightside, x) * attrs.alpha);
}

Value Potrf(Value x, const CholeskyAttrs& attrs) {
  const Value factor = Cholesky(TransposedIf(!attrs.lower, Matrices(x)));
  return ResultFor(x, TransposedIf(!attrs.lower, factor));
}

// The inverse of the matrix whose Cholesky factor is `x`.
Value Potri(Value x, const CholeskyAttrs& attrs) {
  const Value factor = TransposedIf(!attrs.lower, Matrices(x));
  const Value inverse = SolveTriangular(factor, IdentityFor(factor, OrderOfSquare(factor)), true);
  return ResultFor(x, MatMul(Transposed(inverse), inverse));
}

Values NumpyQr(Value x) {
  const Value a = Matrices(x);
  const auto [q, r] = DecomposeQr(a, Min(a.size(-2), a.size(-1)));
  return {ResultFor(x, q), ResultFor(x, r)};
}

Value WideMatrices(Value x) {
  const Value a = Matrices(x);
  RequireAtLeast(a.size(-1), a.size(-2), "the number of columns");
  return a;
}

Values Gelqf(Value x) {
  const Value a = WideMatrices(x);
  const auto [q, r] = DecomposeQr(Transposed(a), a.size(-2));
  return {ResultFor(x, Transposed(q)), ResultFor(x, Transposed(r))};
}

// MXNet turns each vector so that its largest element is positive. Gives a column of factors.
Value Orientations(Value rows) {
  return Sign(GatherElements(rows, ArgMax(Abs(rows), -1, true), -1));
}

// What is left of a zero eigenvalue or singular value has a random size and sign.
Value WithoutNoise(Value values) {
  const Value noise =
      ReduceMax(Abs(values), {-1}, true) * values.size(-1) * (4 * Epsilon(kFloat64));
  return Where(Abs(values) < noise, 0, values);
}

Values Syevd(Value x) {
  const auto [values, vectors] = DecomposeSymmetric(Matrices(x));
  return {ResultFor(x, vectors * Orientations(vectors)), ResultFor(x, WithoutNoise(values))};
}

Value Eigenvalues(Value x, const EigenvaluesAttrs& attrs) {
  return Syevd(TransposedIf(!attrs.lower, x))[1];
}

Values NumpySvd(Value x) {
  const auto [left, values, right] = DecomposeSvd(WideMatrices(x));
  const Value signs = Orientations(right);
  return {ResultFor(x, left * Transposed(signs)), ResultFor(x, WithoutNoise(values)),
          ResultFor(x, right * signs)};
}

// Which singular values exceed `share` of the largest.
Value Significant(Value values, const Operand& share) {
  return values > ReduceMax(values, {-1}, true) * share;
}

Value CountOf(Value marks) { return ReduceSum(Cast(marks, kInt64), {-1}); }

Value PseudoInverse(const Svd& svd, Value kept) {
  const Value inverted = Unsqueeze(Where(kept, 1 / svd.values, 0), {-1});
  return MatMul(Transposed(svd.right), inverted * Transposed(svd.left));
}

Value Pinv(Value x, Value rcond, const PinvAttrs&) {
  const Svd svd = DecomposeSvd(Matrices(x));
  const Value kept = Significant(svd.values, Unsqueeze(Wide(rcond), {-1}));
  RequireShape(kept, svd.values.shape(), "the singular values, broadcast with rcond");
  return ResultFor(x, PseudoInverse(svd, kept));
}

Value ScalarPinv(Value x, const ScalarPinvAttrs& attrs) {
  return Pinv(x, x.builder().Scalar(kFloat64, attrs.rcond), {});
}

// MXNet gives a vector rank 1 only if none of its elements is zero.
Value VectorRank(Value x) { return Cast(ReduceAll(Abs(x) > 0, AxisRange(0, x.rank())), kInt64); }

Value MatrixRank(Value x, Value tolerance, const MatrixRankAttrs&) {
  if (x.rank() < 2) return VectorRank(x);
  return CountOf(DecomposeSvd(Wide(x)).values > Unsqueeze(Wide(tolerance), {-1}));
}

Value NoiseShare(Value x, const EpsilonAttrs& epsilon) {
  return x.builder().Scalar(kFloat64, epsilon.Of(x.dtype())) * Max(x.size(-2), x.size(-1));
}

Value DefaultMatrixRank(Value x, const EpsilonAttrs& epsilon, const MatrixRankAttrs&) {
  if (x.rank() < 2) return VectorRank(x);
  return CountOf(Significant(DecomposeSvd(Wide(x)).values, NoiseShare(x, epsilon)));
}

// Gives the solution, the residuals, the rank and the singular values.
Values LeastSquares(Value a, Value b, const LeastSquaresAttrs& attrs) {
  RequireRank(a, 2, "the coefficients");
  if (b.rank() == 1) {
    Values results = LeastSquares(a, Unsqueeze(b, {1}), attrs);
    results[0] = Squeeze(results[0], {1});
    return results;
  }
  RequireRank(b, 2, "the right side");
  RequireEqual(b.size(0), a.size(0), "the rows of the right side");
  const DType dtype = ResultType(a, b);
  const Value asked =
      attrs.new_default ? NoiseShare(a, attrs.epsilon) : a.builder().Scalar(kFloat64, attrs.rcond);
  const Svd svd = DecomposeSvd(Wide(a));
  // LAPACK replaces a share that makes no sense with the unit of rounding.
  const Value kept =
      Significant(svd.values, Where((asked > 0) & (asked < 1), asked, Epsilon(dtype) / 2));
  const Value rank = CountOf(kept);
  const Value x = MatMul(PseudoInverse(svd, kept), Wide(b));
  const Value misses = MatMul(Wide(a), x) - Wide(b);
  // There are residuals only where the system is overdetermined and has full rank.
  const Size count = SizeFrom(Cast((rank == a.size(1)) & (rank < a.size(0)), kInt64) * b.size(1));
  const Value residuals = Narrow(ReduceSum(misses * misses, {0}), 0, 0, count);
  return {Cast(x, dtype), Cast(residuals, dtype), rank, Cast(svd.values, dtype)};
}

constexpr Translator kFactorizations[] = {
    {"_linalg_inverse", Bind<Inverse>},
    {"_npi_solve", Bind<NumpySolve>},
    {"_npi_tensorinv", Bind<TensorInverse>},
    {"_npi_tensorsolve", Bind<TensorSolve>},
    {"_linalg_trsm", Bind<Trsm>},
    {"_linalg_potrf", Bind<Potrf>},
    {"_npi_cholesky", Bind<Potrf>},
    {"_linalg_potri", Bind<Potri>},
    {"_npi_qr", Bind<NumpyQr>},
    {"_linalg_gelqf", Bind<Gelqf>},
    {"_linalg_syevd", Bind<Syevd>},
    {"_npi_eigvalsh", Bind<Eigenvalues>},
    {"_npi_svd", Bind<NumpySvd>},
    {"_npi_pinv", Bind<Pinv>},
    {"_npi_pinv_scalar_rcond", Bind<ScalarPinv>},
    {"_npi_matrix_rank", Bind<MatrixRank>},
    {"_npi_matrix_rank_none_tol", Bind<DefaultMatrixRank>},
    {"_npi_lstsq", Bind<LeastSquares>},
};

}  // namespace

std::span<const Translator> FactorizationsTranslators() { return kFactorizations; }

}  // namespace onnxferry::mxnet
