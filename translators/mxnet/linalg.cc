// Matrix products, diagonals, triangles and determinants.

#include "frontend/mxnet/attrs/linalg.h"

#include <cmath>

#include "core/vectors.h"
#include "onnx_emit/layers.h"
#include "onnx_emit/linalg/determinant.h"
#include "onnx_emit/linalg/matrices.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

void RequireMatrices(Value x) {
  RequireFloat(x, "the operand");
  RequireRankAtLeast(x, 2, "the operand");
}

Size CheckedOrder(Value x) {
  RequireMatrices(x);
  return OrderOfSquare(x);
}

// BLAS does not read what it multiplies by zero.
Value Scaled(Value x, double factor) {
  if (factor == 0) return FullLike(x, 0);
  return factor == 1 ? x : x * factor;
}

// Contracts the last axis of `a` with the first of `b`, whatever their ranks.
Value Dot(Value a, Value b, const DotAttrs& attrs) {
  RequireFloat(a, "the first operand");
  if (a.rank() == 1 && b.rank() == 1) return MatMul(Unsqueeze(a, {0}), b);
  if (attrs.transpose_a) a = MoveAxis(a, 0, -1);
  if (attrs.transpose_b) b = MoveAxis(b, -1, 0);
  if (b.rank() <= 2) return MatMul(a, b);
  const Value product = MatMul(a, Reshape(b, {b.size(0), Product(b.sizes(1))}));
  return Reshape(product, Joined(a.sizes(0, -1), b.sizes(1)));
}

// Unlike MatMul, this does not broadcast.
Value BatchDot(Value a, Value b, const DotAttrs& attrs) {
  RequireMatrices(a);
  RequireRank(b, a.rank(), "the second operand");
  RequireEqual(b.sizes(0, -2), a.sizes(0, -2), "the batch axes of the second operand");
  return MatMul(TransposedIf(attrs.transpose_a, a), TransposedIf(attrs.transpose_b, b));
}

Value Gemm2(Value a, Value b, const GemmAttrs& attrs) {
  Require(a.Axis(attrs.axis) != a.rank() - 1, "the axis of the rows cannot be the last");
  const Value product =
      BatchDot(MoveAxis(a, attrs.axis, -2), MoveAxis(b, attrs.axis, -2), attrs.dot);
  return MoveAxis(Scaled(product, attrs.alpha), -2, attrs.axis);
}

Value Gemm(Value a, Value b, Value c, const GemmAttrs& attrs, const GemmAddendAttrs& addend) {
  const Value product = Gemm2(a, b, attrs);
  RequireShape(c, product.shape(), "the addend");
  return product + Scaled(c, addend.beta);
}

Value Syrk(Value x, const SyrkAttrs& attrs) {
  return Scaled(BatchDot(x, x, {attrs.transpose, !attrs.transpose}), attrs.alpha);
}

Value Trmm(Value a, Value b, const TrmmAttrs& attrs) {
  CheckedOrder(a);
  const Value triangle = Triangle(a, attrs.lower);
  return Scaled(attrs.rightside ? BatchDot(b, triangle, {.transpose_b = attrs.transpose})
                                : BatchDot(triangle, b, {.transpose_a = attrs.transpose}),
                attrs.alpha);
}

Value KhatriRao(std::span<const Value> matrices, const KhatriRaoAttrs&) {
  Require(!matrices.empty(), "there are no matrices");
  for (Value matrix : matrices) RequireRank(matrix, 2, "each operand");
  Value product = matrices[0];
  for (Value matrix : matrices.subspan(1)) {
    const Size columns = RequireEqual(matrix.size(1), product.size(1), "the number of columns");
    product =
        Reshape(Unsqueeze(product, {1}) * matrix, {product.size(0) * matrix.size(0), columns});
  }
  return product;
}

Value Flattened(Value matrices) {
  return Reshape(matrices, Joined(matrices.sizes(0, -2), {Product(matrices.sizes(-2))}));
}

Value ExtractDiagonal(Value x, const OffsetAttrs& attrs) {
  const Size order = CheckedOrder(x);
  const Size length = order - std::abs(attrs.offset);
  RequireAtLeast(length, 1, "the length of the diagonal");
  const Size first = attrs.offset >= 0 ? attrs.offset : order * -attrs.offset;
  return Gather(Flattened(x), Iota(x.builder(), length) * (order + 1) + first, -1);
}

Value MakeDiagonal(Value x, const OffsetAttrs& attrs) {
  RequireFloat(x, "the diagonal");
  const Size order = x.size(-1) + std::abs(attrs.offset);
  const auto [row, column] = CellsOf(x.builder(), order, order);
  // Each element keeps its row above the main diagonal, and its column below it.
  Sizes after(x.rank(), 0);
  after.back() = std::abs(attrs.offset);
  const Value padded = attrs.offset == 0 ? x : Pad(x, Sizes(x.rank(), 0), after);
  return Where(row + attrs.offset == column, Unsqueeze(padded, {attrs.offset > 0 ? -1 : -2}), 0);
}

// A lower triangle is packed row by row, and an upper one column by column.
bool IsUpper(const TriangleAttrs& attrs) {
  return attrs.offset == 0 ? !attrs.lower : attrs.offset > 0;
}

Value ExtractTriangle(Value x, const TriangleAttrs& attrs) {
  const Size order = CheckedOrder(x);
  const Size side = order - std::abs(attrs.offset);
  RequireAtLeast(side, 1, "the side of the triangle");
  const auto [row, column] = CellsOf(x);
  const Value inside = Reshape(column + std::abs(attrs.offset) <= row, {-1});
  const Value positions = Reshape(NonZero(inside), {side * (side + 1) / 2});
  return Gather(Flattened(TransposedIf(IsUpper(attrs), x)), positions, -1);
}

Value MakeTriangle(Value x, const TriangleAttrs& attrs) {
  RequireFloat(x, "the triangle");
  const int64_t count = x.size(-1).number();
  const auto side = static_cast<int64_t>(std::sqrt(2 * count));
  Require(side * (side + 1) / 2 == count, count, " elements do not fill a triangle");
  const int64_t order = side + std::abs(attrs.offset);
  auto [row, column] = CellsOf(x.builder(), order, order);
  if (IsUpper(attrs)) std::swap(row, column);
  row = row - std::abs(attrs.offset);
  const Value inside = column <= row;
  return Where(inside, Gather(x, Where(inside, row * (row + 1) / 2 + column, 0), -1), 0);
}

Value AtLeastVector(Value x) { return x.rank() == 0 ? Unsqueeze(x, {0}) : x; }

Value SumLogDiagonal(Value x) {
  return AtLeastVector(ReduceSum(Log(ExtractDiagonal(x, {})), {-1}));
}

Value Det(Value x, const DeterminantAttrs& attrs) {
  RequireMatrices(x);
  return attrs.np_shape ? Determinant(x) : AtLeastVector(Determinant(x));
}

Values SignedLogDet(Value x, const DeterminantAttrs& attrs) {
  RequireMatrices(x);
  const auto [sign, log] = LogDeterminant(x);
  return attrs.np_shape ? Values{sign, log} : Values{AtLeastVector(sign), AtLeastVector(log)};
}

constexpr Translator kLinalg[] = {
    {"dot", Bind<Dot>},
    {"_contrib_tvm_dot", Bind<Dot>},
    {"_contrib_tvm_dot_fallback", Bind<Dot>},
    {"batch_dot", Bind<BatchDot>},
    {"_linalg_gemm", Bind<Gemm>},
    {"_linalg_gemm2", Bind<Gemm2>},
    {"_linalg_syrk", Bind<Syrk>},
    {"_linalg_trmm", Bind<Trmm>},
    {"khatri_rao", Bind<KhatriRao>},
    {"_linalg_extractdiag", Bind<ExtractDiagonal>},
    {"_linalg_makediag", Bind<MakeDiagonal>},
    {"_linalg_extracttrian", Bind<ExtractTriangle>},
    {"_linalg_maketrian", Bind<MakeTriangle>},
    {"_linalg_sumlogdiag", Bind<SumLogDiagonal>},
    {"_linalg_det", Bind<Det>},
    {"_linalg_slogdet", Bind<SignedLogDet>},
};

}  // namespace

std::span<const Translator> LinalgTranslators() { return kLinalg; }

}  // namespace onnxferry::mxnet
