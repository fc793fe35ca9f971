// Matrix products, diagonals, triangles and determinants.

#include "frontend/mxnet/attrs/linalg.h"

#include <algorithm>
#include <cmath>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/elementwise.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

// The shape of x with its last `dropped` axes replaced by `sizes`.
Shape WithLastAxes(const Tensor& x, int64_t dropped, const Shape& sizes) {
  Require(x.rank() >= dropped, "expected rank ", dropped, " or more, but found ", x.rank());
  Shape shape(x.shape().begin(), x.shape().end() - dropped);
  shape.insert(shape.end(), sizes.begin(), sizes.end());
  return shape;
}

int64_t OrderOfSquare(const Tensor& x) {
  Require(x.size(-1) == x.size(-2), "expected square matrices, but found ", ToString(x.shape()));
  return x.size(-1);
}

Tensor Times(const Tensor& x, double factor) {
  if (factor == 1) return x;
  if (factor == 0) return Tensor::Zeros(x.dtype(), x.shape());
  return kernels::Multiply(x, Tensor::Full(x.dtype(), {}, factor));
}

Tensor Dot(const Tensor& a, const Tensor& b, const DotAttrs& attrs) {
  Shape shape;
  auto as_matrix = [&](const Tensor& x, bool sums_first) {
    const int64_t summed = x.size(sums_first ? 0 : -1);
    const std::span kept = std::span(x.shape()).subspan(sums_first, x.rank() - 1);
    shape.insert(shape.end(), kept.begin(), kept.end());
    const int64_t rest = NumElements(kept);
    return x.Reshaped(sums_first ? Shape{summed, rest} : Shape{rest, summed});
  };
  const Tensor left = as_matrix(a, attrs.transpose_a);
  const Tensor right = as_matrix(b, !attrs.transpose_b);
  const Tensor product = kernels::MatMul(left, right, {attrs.transpose_a, attrs.transpose_b});
  return product.Reshaped(shape.empty() ? Shape{1} : shape);
}

Tensor BatchDot(const Tensor& a, const Tensor& b, const DotAttrs& attrs) {
  Require(WithLastAxes(a, 2, {}) == WithLastAxes(b, 2, {}), "the batch axes of ",
          ToString(a.shape()), " and ", ToString(b.shape()), " differ");
  return kernels::MatMul(a, b, {attrs.transpose_a, attrs.transpose_b});
}

Tensor Gemm2(const Tensor& a, const Tensor& b, const GemmAttrs& attrs) {
  const int64_t axis = CheckedAxis(attrs.axis, a.rank());
  const int64_t rows = a.rank() - 2;
  const Tensor product =
      BatchDot(kernels::MoveAxis(a, axis, rows), kernels::MoveAxis(b, axis, rows), attrs.dot);
  return kernels::MoveAxis(Times(product, attrs.alpha), rows, axis);
}

Tensor Gemm(const Tensor& a, const Tensor& b, const Tensor& c, const GemmAttrs& attrs,
            const GemmAddendAttrs& addend) {
  return SameShape<kernels::Add>(Gemm2(a, b, attrs), Times(c, addend.beta));
}

Tensor Syrk(const Tensor& x, const SyrkAttrs& attrs) {
  return Times(BatchDot(x, x, {attrs.transpose, !attrs.transpose}), attrs.alpha);
}

Tensor KhatriRao(std::span<const Tensor> matrices, const KhatriRaoAttrs&) {
  Require(!matrices.empty(), "there are no matrices");
  const int64_t columns = matrices[0].size(1);
  Tensor product = Tensor::Full(matrices[0].dtype(), {1, columns}, 1);
  for (const Tensor& matrix : matrices) {
    const int64_t rows = product.size(0);
    product = kernels::Multiply(product.Reshaped({rows, 1, columns}), matrix)
                  .Reshaped({rows * matrix.size(0), columns});
  }
  return product;
}

// These list cells of a square matrix by their row-major positions, in the order of packing.

Ints DiagonalCells(int64_t order, const OffsetAttrs& attrs) {
  Ints cells;
  for (int64_t row = 0; row < order; ++row) {
    const int64_t column = row + attrs.offset;
    if (column >= 0 && column < order) cells.push_back(row * order + column);
  }
  return cells;
}

Ints TriangleCells(int64_t order, const TriangleAttrs& attrs) {
  const bool mirrored = attrs.offset > 0 || (attrs.offset == 0 && !attrs.lower);
  Ints cells;
  for (int64_t row = 0; row < order; ++row) {
    for (int64_t column = 0; column <= row - std::abs(attrs.offset); ++column) {
      cells.push_back(mirrored ? column * order + row : row * order + column);
    }
  }
  return cells;
}

template <typename Attrs, Ints (*Cells)(int64_t, const Attrs&)>
Tensor Extract(const Tensor& x, const Attrs& attrs) {
  const int64_t order = OrderOfSquare(x);
  const Tensor flat = x.Reshaped(WithLastAxes(x, 2, {order * order}));
  return kernels::Gather(flat, Tensor::Vector(Cells(order, attrs)), flat.rank() - 1);
}

template <typename Attrs, Ints (*Cells)(int64_t, const Attrs&)>
Tensor Unpack(const Tensor& x, int64_t order, const Attrs& attrs) {
  const Tensor zeros =
      Tensor::Zeros(x.dtype(), WithLastAxes(x, 1, {NumElements({{order, order}})}));
  const Tensor cells = kernels::Expand(Tensor::Vector(Cells(order, attrs)), x.shape());
  return kernels::ScatterElements(zeros, cells, x, x.rank() - 1)
      .Reshaped(WithLastAxes(x, 1, {order, order}));
}

Tensor MakeDiagonal(const Tensor& x, const OffsetAttrs& attrs) {
  return Unpack<OffsetAttrs, DiagonalCells>(x, x.size(-1) + std::abs(attrs.offset), attrs);
}

Tensor MakeTriangle(const Tensor& x, const TriangleAttrs& attrs) {
  const int64_t side = std::lround((std::sqrt(8 * x.size(-1) + 1) - 1) / 2);
  return Unpack<TriangleAttrs, TriangleCells>(x, side + std::abs(attrs.offset), attrs);
}

Tensor Trmm(const Tensor& a, const Tensor& b, const TrmmAttrs& attrs) {
  const TriangleAttrs half = {.lower = attrs.lower};
  const Tensor triangle = MakeTriangle(Extract<TriangleAttrs, TriangleCells>(a, half), half);
  if (attrs.rightside) return Times(BatchDot(b, triangle, {false, attrs.transpose}), attrs.alpha);
  return Times(BatchDot(triangle, b, {attrs.transpose, false}), attrs.alpha);
}

Shape OnePerMatrix(const Tensor& x, bool np_shape) {
  return x.rank() == 2 && !np_shape ? Shape{1} : WithLastAxes(x, 2, {});
}

Tensor SumLogDiagonal(const Tensor& x) {
  const Tensor logs = CMath<std::log, std::log>(Extract<OffsetAttrs, DiagonalCells>(x, {}));
  return kernels::Reduce(logs, kernels::Reduction::kSum, {logs.rank() - 1}, false)
      .Reshaped(OnePerMatrix(x, false));
}

// The sign and the log of the determinant, from an LU factorisation that overwrites `m`.
std::pair<double, double> Factorise(std::span<double> m, int64_t n) {
  double sign = 1;
  double log = 0;
  for (int64_t k = 0; k < n; ++k) {
    int64_t best = k;
    for (int64_t row = k + 1; row < n; ++row) {
      if (std::abs(m[row * n + k]) > std::abs(m[best * n + k])) best = row;
    }
    if (best != k) {
      std::ranges::swap_ranges(m.subspan(k * n, n), m.subspan(best * n, n));
      sign = -sign;
    }
    const double pivot = m[k * n + k];
    sign *= (pivot > 0) - (pivot < 0);
    log += std::log(std::abs(pivot));
    for (int64_t row = k + 1; row < n && pivot != 0; ++row) {
      const double factor = m[row * n + k] / pivot;
      for (int64_t j = k + 1; j < n; ++j) m[row * n + j] -= factor * m[k * n + j];
    }
  }
  return {sign, log};
}

Tensors SignedLogDet(const Tensor& x, const DeterminantAttrs& attrs) {
  const int64_t n = OrderOfSquare(x);
  const Shape shape = OnePerMatrix(x, attrs.np_shape);
  std::vector<double> matrices = x.ToVector<double>();
  std::vector<double> signs(NumElements(shape));
  std::vector<double> logs(signs.size());
  for (size_t i = 0; i < signs.size(); ++i) {
    std::tie(signs[i], logs[i]) = Factorise(std::span(matrices).subspan(i * n * n, n * n), n);
  }
  return {Tensor::Of(shape, signs).As(x.dtype()), Tensor::Of(shape, logs).As(x.dtype())};
}

Tensor Det(const Tensor& x, const DeterminantAttrs& attrs) {
  const Tensors parts = SignedLogDet(x.As(kFloat64), attrs);
  return kernels::Multiply(parts[0], CMath<std::exp, std::exp>(parts[1])).As(x.dtype());
}

constexpr Reference kLinalg[] = {
    {"dot", Bind<Dot>, kSummed},
    {"_contrib_tvm_dot", Bind<Dot>, kSummed},
    {"_contrib_tvm_dot_fallback", Bind<Dot>, kSummed},
    {"batch_dot", Bind<BatchDot>, kSummed},
    {"_linalg_gemm", Bind<Gemm>, kSummed},
    {"_linalg_gemm2", Bind<Gemm2>, kSummed},
    {"_linalg_syrk", Bind<Syrk>, kSummed},
    {"_linalg_trmm", Bind<Trmm>, kSummed},
    {"khatri_rao", Bind<KhatriRao>, kRounded},
    {"_linalg_extractdiag", Bind<Extract<OffsetAttrs, DiagonalCells>>, kExact},
    {"_linalg_makediag", Bind<MakeDiagonal>, kExact},
    {"_linalg_extracttrian", Bind<Extract<TriangleAttrs, TriangleCells>>, kExact},
    {"_linalg_maketrian", Bind<MakeTriangle>, kExact},
    {"_linalg_sumlogdiag", Bind<SumLogDiagonal>, kSummed},
    {"_linalg_det", Bind<Det>, kSummed},
    {"_linalg_slogdet", Bind<SignedLogDet>, kSummed},
};

}  // namespace

std::span<const Reference> LinalgReferences() { return kLinalg; }

}  // namespace onnxferry::mxnet
