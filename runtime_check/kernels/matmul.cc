#include "runtime_check/kernels/matmul.h"

#include <algorithm>
#include <vector>

#include "core/error.h"
#include "runtime_check/kernels/gemm.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/parallel.h"

namespace onnxferry::kernels {
namespace {

// An operand as a stack of matrices, after any transposition.
struct MatrixStack {
  Shape batch;
  int64_t rows;
  int64_t columns;
  bool transposed;

  MatrixStack(const Shape& shape, bool transpose)
      : batch(shape.begin(), shape.end() - 2),
        rows(shape.end()[transpose ? -1 : -2]),
        columns(shape.end()[transpose ? -2 : -1]),
        transposed(transpose) {}

  // The matrix that broadcasts to place `index` of a stack of shape `all`, which is of equal rank.
  template <typename T>
  MatrixView<T> Matrix(const T* data, int64_t index, const Shape& all) const {
    int64_t step = rows * columns;
    for (int64_t axis = std::ssize(all) - 1; axis >= 0; --axis) {
      if (batch[axis] != 1) data += index % all[axis] * step;
      index /= all[axis];
      step *= batch[axis];
    }
    return {data, transposed ? rows : columns, transposed};
  }
};

template <typename In, typename Out>
Tensor MultiplyStacks(const Tensor& a, const MatrixStack& left, const Tensor& b,
                      const MatrixStack& right, const Shape& batch, const Tensor& bias) {
  const int64_t rows = left.rows, columns = right.columns, depth = left.columns;
  const int64_t matrices = NumElements(batch);
  Tensor result = Tensor::Uninitialized(DTypeOf<Out>(), {matrices, rows, columns});
  if (result.count() == 0) return result;
  const Tensor addends = bias.defined() ? BiasOrZeros(bias, columns, result.dtype()) : Tensor();
  const Out* addend = bias.defined() ? addends.values<Out>().data() : nullptr;
  const In* a_data = a.values<In>().data();
  const In* b_data = b.values<In>().data();
  Out* out = result.mutable_values<Out>().data();

  const std::vector<ProductTile> tiles = CutIntoTiles(rows, columns, depth);
  const int64_t cost = tiles[0].rows * tiles[0].columns * depth / 4;
  ParallelFor(matrices * std::ssize(tiles), cost, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t matrix = task / std::ssize(tiles);
      const ProductTile& tile = tiles[task % tiles.size()];
      Out* c = out + (matrix * rows + tile.row) * columns + tile.column;
      Gemm(tile.rows, tile.columns, depth, left.Matrix(a_data, matrix, batch).From(tile.row, 0),
           right.Matrix(b_data, matrix, batch).From(0, tile.column), c, columns);
      for (int64_t i = 0; addend && i < tile.rows; ++i, c += columns) {
#pragma omp simd
        for (int64_t j = 0; j < tile.columns; ++j) c[j] += addend[tile.column + j];
      }
    }
  });
  return result;
}

Tensor Product(const Tensor& a, const Tensor& b, Transposes transposes, const Tensor& bias) {
  auto reject = [&] { Reject("cannot multiply ", ToString(a.type()), " by ", ToString(b.type())); };
  if (a.rank() == 0 || b.rank() == 0) reject();
  MatrixStack left =
      a.rank() == 1 ? MatrixStack({1, a.count()}, false) : MatrixStack(a.shape(), transposes.a);
  MatrixStack right =
      b.rank() == 1 ? MatrixStack({1, b.count()}, true) : MatrixStack(b.shape(), transposes.b);
  if (left.columns != right.rows) reject();

  Shape batch = BroadcastShapes(left.batch, right.batch);
  left.batch.insert(left.batch.begin(), batch.size() - left.batch.size(), 1);
  right.batch.insert(right.batch.begin(), batch.size() - right.batch.size(), 1);
  Shape shape = batch;
  if (a.rank() > 1) shape.push_back(left.rows);
  if (b.rank() > 1) shape.push_back(right.columns);

  // A stack times one matrix is a single tall product, which loads that matrix only once.
  if (!left.transposed && NumElements(right.batch) == 1) {
    left.rows *= NumElements(batch);
    batch.clear();
  }
  const Tensor product = WithProductTypes(a, b, [&]<typename In, typename Out>(In, Out) {
    return MultiplyStacks<In, Out>(a.As(DTypeOf<In>()), left, b.As(DTypeOf<In>()), right, batch,
                                   bias);
  });
  return product.Reshaped(shape);
}

}  // namespace

Tensor MatMul(const Tensor& a, const Tensor& b, Transposes transposes) {
  return Product(a, b, transposes, {});
}

Tensor Linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  if (weight.rank() != 2) Reject("the weight must be a matrix, but is ", ToString(weight.type()));
  return Product(x, weight, {.b = true}, bias);
}

}  // namespace onnxferry::kernels
