#include "runtime_check/kernels/factorizations.h"

#include <algorithm>
#include <functional>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>

#include "core/error.h"
#include "core/vectors.h"

namespace onnxferry::kernels {
namespace {

using Matrix = Eigen::MatrixXd;
using Matrices = std::vector<Matrix>;
using Stored = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Shape BatchOf(const Tensor& x) {
  Require(x.rank() >= 2, "expected matrices, but found ", ToString(x.type()));
  return {x.shape().begin(), x.shape().end() - 2};
}

int64_t OrderOf(const Tensor& x) {
  Require(x.size(-1) == x.size(-2), "expected square matrices, but found ", ToString(x.shape()));
  return x.size(-1);
}

// Applies `compute` at each place in the batch. `shapes` are those of the matrices that it gives.
Tensors ForEach(Tensors operands, const std::vector<Shape>& shapes,
                const std::function<Matrices(const Matrices&)>& compute) {
  const Shape batch = BatchOf(operands[0]);
  for (Tensor& operand : operands) {
    Require(BatchOf(operand) == batch, "the operands' batch axes differ");
    operand = operand.As(kFloat64);
  }
  Tensors results;
  for (const Shape& shape : shapes)
    results.push_back(Tensor::Zeros(kFloat64, Joined(batch, shape)));
  for (int64_t i = 0; operands[0].count() > 0 && i < NumElements(batch); ++i) {
    Matrices given;
    for (const Tensor& x : operands) {
      const double* first = x.values<double>().data() + i * x.size(-2) * x.size(-1);
      given.emplace_back(Stored::Map(first, x.size(-2), x.size(-1)));
    }
    const Matrices found = compute(given);
    for (size_t k = 0; k < found.size(); ++k) {
      double* first = results[k].mutable_values<double>().data() + i * found[k].size();
      Stored::Map(first, found[k].rows(), found[k].cols()) = found[k];
    }
  }
  return results;
}

Shape SolutionShape(const Tensor& a, const Tensor& b) {
  Require(b.size(-2) == OrderOf(a), "the right side must have ", OrderOf(a), " rows");
  return {b.size(-2), b.size(-1)};
}

}  // namespace

Tensor Determinant(const Tensor& x) {
  if (OrderOf(x) == 0) return Tensor::Full(kFloat64, BatchOf(x), 1);
  return ForEach({x}, {Shape()}, [](const Matrices& m) -> Matrices {
    return {Matrix::Constant(1, 1, Eigen::PartialPivLU<Matrix>(m[0]).determinant())};
  })[0];
}

Tensor Solve(const Tensor& a, const Tensor& b) {
  return ForEach({a, b}, {SolutionShape(a, b)}, [](const Matrices& m) -> Matrices {
    const Eigen::PartialPivLU<Matrix> lu(m[0]);
    Require((lu.matrixLU().diagonal().array() != 0).all(), "a matrix is singular");
    return {lu.solve(m[1])};
  })[0];
}

Tensor SolveTriangular(const Tensor& a, const Tensor& b, bool lower) {
  return ForEach({a, b}, {SolutionShape(a, b)}, [&](const Matrices& m) -> Matrices {
    if (lower) return {m[0].triangularView<Eigen::Lower>().solve(m[1])};
    return {m[0].triangularView<Eigen::Upper>().solve(m[1])};
  })[0];
}

Tensor Cholesky(const Tensor& x) {
  return ForEach({x}, {{OrderOf(x), OrderOf(x)}}, [](const Matrices& m) -> Matrices {
    const Eigen::LLT<Matrix> llt(m[0]);
    Require(llt.info() == Eigen::Success, "a matrix is not positive definite");
    return {Matrix(llt.matrixL())};
  })[0];
}

Tensors Qr(const Tensor& x) {
  const int64_t inner = std::min(x.size(-2), x.size(-1));
  return ForEach({x}, {{x.size(-2), inner}, {inner, x.size(-1)}}, [&](const Matrices& m) {
    const Eigen::HouseholderQR<Matrix> qr(m[0]);
    Matrix q = Matrix::Identity(x.size(-2), inner);
    q.applyOnTheLeft(qr.householderQ());
    return Matrices{q, Matrix(qr.matrixQR().topRows(inner).triangularView<Eigen::Upper>())};
  });
}

Tensors Svd(const Tensor& x) {
  const int64_t inner = std::min(x.size(-2), x.size(-1));
  const std::vector<Shape> shapes = {{x.size(-2), inner}, {inner, 1}, {inner, x.size(-1)}};
  return ForEach({x}, shapes, [](const Matrices& m) -> Matrices {
    const Eigen::JacobiSVD<Matrix, Eigen::HouseholderQRPreconditioner> svd(
        m[0], Eigen::ComputeThinU | Eigen::ComputeThinV);
    Require(svd.info() == Eigen::Success, "a matrix is not finite");
    return {svd.matrixU(), svd.singularValues(), svd.matrixV().transpose()};
  });
}

Tensors SymmetricEigenpairs(const Tensor& x) {
  const int64_t order = OrderOf(x);
  return ForEach({x}, {{order, order}, {order, 1}}, [](const Matrices& m) -> Matrices {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(m[0]);
    Require(solver.info() == Eigen::Success, "a matrix is not finite");
    return {solver.eigenvectors().transpose(), solver.eigenvalues()};
  });
}

}  // namespace onnxferry::kernels
