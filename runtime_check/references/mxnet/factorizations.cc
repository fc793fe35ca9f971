// What MXNet leaves to LAPACK: solvers, inverses and factorisations.

#include "frontend/mxnet/attrs/factorizations.h"

#include <algorithm>
#include <cmath>

#include "core/vectors.h"
#include "frontend/mxnet/attrs/linalg.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/factorizations.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/formulas.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;
using kernels::Multiply, kernels::Reduction;

DType LapackType(const Tensors& operands) {
  const DType first = operands[0].dtype();
  const bool is_shared = operands.back().dtype() == first;
  return is_shared && IsFloat(first) ? first : kFloat64;
}

Tensors Narrowed(Tensors results, const Tensor& like) {
  for (Tensor& result : results) result = result.As(LapackType({like}));
  return results;
}

Tensor Flipped(const Tensor& x, bool flips = true) {
  return flips ? kernels::MoveAxis(x, CheckedAxis(-2, x.rank()), x.rank() - 1) : x;
}
Tensor AsColumns(const Tensor& x) { return x.Reshaped(Joined(x.shape(), {1})); }
Tensor AsVectors(const Tensor& columns) { return kernels::Pick(columns, columns.rank() - 1, 0); }

Tensor IdentityLike(const Tensor& x) {
  Require(x.size(-1) == x.size(-2), "expected square matrices, but found ", ToString(x.shape()));
  const Tensor places = kernels::Iota(x.size(-1));
  return kernels::Expand(kernels::Equal(AsColumns(places), places), x.shape());
}

Tensor MatrixInverse(const Tensor& x) {
  return kernels::Solve(x, IdentityLike(x)).As(LapackType({x}));
}

Tensor NumpySolve(const Tensor& a, const Tensor& b) {
  const Tensor x = kernels::Solve(a, b.rank() < a.rank() ? AsColumns(b) : b);
  return x.Reshaped(b.shape()).As(LapackType({a, b}));
}

Tensor TensorInverse(const Tensor& x, const TensorInverseAttrs& attrs) {
  Shape shape = x.shape();
  const auto middle = shape.begin() + std::min(attrs.ind, x.rank());
  const int64_t order = NumElements(Shape{shape.begin(), middle});
  std::ranges::rotate(shape, middle);
  return MatrixInverse(x.Reshaped({order, order})).Reshaped(shape);
}

Tensor TensorSolve(const Tensor& a, const Tensor& b, const TensorSolveAttrs& attrs) {
  Ints last;
  for (int64_t axis : attrs.a_axes) last.push_back(CheckedAxis(axis, a.rank()));
  Ints first = kernels::AllAxes(a.rank());
  std::erase_if(first, [&](int64_t axis) { return std::ranges::count(last, axis) > 0; });
  const Tensor arranged = kernels::Transpose(a, Joined(first, last));
  const int64_t skipped = a.rank() > b.rank() ? b.rank() : std::min(b.rank() - a.rank(), a.rank());
  return NumpySolve(arranged.Reshaped({b.count(), b.count()}), b.Reshaped({b.count()}))
      .Reshaped({arranged.shape().begin() + skipped, arranged.shape().end()});
}

Tensor Trsm(const Tensor& a, const Tensor& b, const TrmmAttrs& attrs) {
  if (attrs.alpha == 0) return Tensor::Zeros(b.dtype(), b.shape());
  const Tensor factor = Flipped(a, attrs.transpose);
  const bool lower = attrs.transpose ? !attrs.lower : attrs.lower;
  const Tensor scaled = Multiply(b.As(kFloat64), Tensor::Scalar(attrs.alpha));
  if (!attrs.rightside) return kernels::SolveTriangular(factor, scaled, lower).As(b.dtype());
  return Flipped(kernels::SolveTriangular(Flipped(factor), Flipped(scaled), !lower)).As(b.dtype());
}

Tensor Potrf(const Tensor& x, const CholeskyAttrs& attrs) {
  const Tensor factor = attrs.lower ? kernels::Cholesky(x) : Flipped(kernels::Cholesky(Flipped(x)));
  return factor.As(LapackType({x}));
}

Tensor Potri(const Tensor& x, const CholeskyAttrs& attrs) {
  const Tensor inverse = kernels::SolveTriangular(x, IdentityLike(x), attrs.lower);
  return kernels::MatMul(inverse, inverse, {attrs.lower, !attrs.lower}).As(LapackType({x}));
}

Tensors NumpyQr(const Tensor& x) { return Narrowed(kernels::Qr(x), x); }

Tensors Gelqf(const Tensor& x) {
  const Tensors qr = NumpyQr(Flipped(x));
  return {Flipped(qr[0]), Flipped(qr[1])};
}

// A column with the sign of each row's first element of the largest magnitude.
Tensor LeadingSigns(const Tensor& rows) {
  const int64_t last = rows.rank() - 1;
  const Tensor places = kernels::ArgMax(Magnitude(rows), last, /*keep_dims=*/true);
  return SignOrZero(kernels::GatherElements(rows, places, last));
}

// Takes a column for each matrix. LAPACK leaves rounding noise in place of a zero, which no other
// method can reproduce.
Tensor Spectrum(const Tensor& column) {
  const Tensor peak =
      kernels::Reduce(Magnitude(column), Reduction::kMax, {column.rank() - 2}, true);
  const double share = 4 * Epsilon(kFloat64) * column.size(-2);
  return AsVectors(kernels::ZipIn<double>(
      column, peak, [=](double v, double most) { return std::abs(v) < share * most ? 0 : v; }));
}

Tensors Syevd(const Tensor& x) {
  const Tensors pairs = kernels::SymmetricEigenpairs(x);
  return Narrowed({Multiply(pairs[0], LeadingSigns(pairs[0])), Spectrum(pairs[1])}, x);
}

Tensor Eigenvalues(const Tensor& x, const EigenvaluesAttrs& attrs) {
  return Syevd(Flipped(x, !attrs.lower))[1];
}

Tensors NumpySvd(const Tensor& x) {
  const Tensors svd = kernels::Svd(x);
  const Tensor signs = LeadingSigns(svd[2]);
  return Narrowed({Multiply(svd[0], Flipped(signs)), Spectrum(svd[1]), Multiply(svd[2], signs)}, x);
}

// Takes the singular values as a column, and one limit for each matrix or for all.
Tensor Above(const Tensor& values, const Tensor& limits) {
  return IsLess(AsColumns(AsColumns(limits.As(kFloat64))), values);
}

Tensor AboveShare(const Tensor& values, const Tensor& share) {
  const Tensor largest = kernels::Pick(AsVectors(values), values.rank() - 2, 0);
  return Above(values, Multiply(largest, share.As(kFloat64)));
}

Tensor RankOf(const Tensor& kept) {
  return kernels::Reduce(kept.As(kInt64), Reduction::kSum, {kept.rank() - 2, kept.rank() - 1},
                         /*keep_dims=*/false);
}

Tensor PseudoInverse(const Tensors& svd, const Tensor& kept) {
  const Tensor inverted = kernels::Where(kept, Inverse(svd[1]), Tensor::Scalar(0.0));
  return kernels::MatMul(Multiply(svd[2], inverted), svd[0], {.a = true, .b = true});
}

Tensor Pinv(const Tensor& x, const Tensor& rcond, const PinvAttrs&) {
  const Tensors svd = kernels::Svd(x);
  return PseudoInverse(svd, AboveShare(svd[1], rcond)).As(LapackType({x}));
}

Tensor ScalarPinv(const Tensor& x, const ScalarPinvAttrs& attrs) {
  return Pinv(x, Tensor::Scalar(attrs.rcond), {});
}

Tensor VectorRank(const Tensor& x) {
  return Tensor::Scalar<int64_t>(
      std::ranges::all_of(x.ToVector<double>(), [](double v) { return std::abs(v) > 0; }));
}

Tensor MatrixRank(const Tensor& x, const Tensor& tolerance, const MatrixRankAttrs&) {
  return x.rank() < 2 ? VectorRank(x) : RankOf(Above(kernels::Svd(x)[1], tolerance));
}

double DefaultShare(const Tensor& x, const EpsilonAttrs& epsilon) {
  return epsilon.Of(x.dtype()) * std::max(x.size(-2), x.size(-1));
}

Tensor DefaultMatrixRank(const Tensor& x, const EpsilonAttrs& epsilon, const MatrixRankAttrs&) {
  if (x.rank() < 2) return VectorRank(x);
  return RankOf(AboveShare(kernels::Svd(x)[1], Tensor::Scalar(DefaultShare(x, epsilon))));
}

Tensors LeastSquares(const Tensor& a, const Tensor& b, const LeastSquaresAttrs& attrs) {
  const DType dtype = LapackType({a, b});
  double share = attrs.new_default ? DefaultShare(a, attrs.epsilon) : attrs.rcond;
  if (share <= 0 || share >= 1) share = Epsilon(dtype) / 2;
  const Tensors svd = kernels::Svd(a);
  const Tensor kept = AboveShare(svd[1], Tensor::Scalar(share));
  const Tensor rank = RankOf(kept);
  const Tensor x = kernels::MatMul(PseudoInverse(svd, kept), b.As(kFloat64));
  Tensor residuals = Tensor::Zeros(dtype, {0});
  if (a.size(0) > a.size(1) && rank.Item<int64_t>() == a.size(1)) {
    const Tensor misses = kernels::Subtract(b.As(kFloat64), kernels::MatMul(a.As(kFloat64), x));
    residuals = kernels::Reduce(Square(misses), Reduction::kSum, {0}, /*keep_dims=*/b.rank() == 1);
  }
  return {x.As(dtype), residuals.As(dtype), rank, AsVectors(svd[1]).As(dtype)};
}

constexpr Reference kFactorizations[] = {
    {"_linalg_inverse", Bind<MatrixInverse>, kSummed},
    {"_npi_solve", Bind<NumpySolve>, kSummed},
    {"_npi_tensorinv", Bind<TensorInverse>, kSummed},
    {"_npi_tensorsolve", Bind<TensorSolve>, kSummed},
    {"_linalg_trsm", Bind<Trsm>, kSummed},
    {"_linalg_potrf", Bind<Potrf>, kSummed},
    {"_npi_cholesky", Bind<Potrf>, kSummed},
    {"_linalg_potri", Bind<Potri>, kSummed},
    {"_npi_qr", Bind<NumpyQr>, kSummed},
    {"_linalg_gelqf", Bind<Gelqf>, kSummed},
    {"_npi_eigvalsh", Bind<Eigenvalues>, kSummed},
    {"_linalg_syevd", Bind<Syevd>, kSelected},
    {"_npi_svd", Bind<NumpySvd>, kSelected},
    {"_npi_pinv", Bind<Pinv>, kSelected},
    {"_npi_pinv_scalar_rcond", Bind<ScalarPinv>, kSelected},
    {"_npi_matrix_rank", Bind<MatrixRank>, kSelected},
    {"_npi_matrix_rank_none_tol", Bind<DefaultMatrixRank>, kSelected},
    {"_npi_lstsq", Bind<LeastSquares>, kSelected},
};

}  // namespace

std::span<const Reference> FactorizationsReferences() { return kFactorizations; }

}  // namespace onnxferry::mxnet
