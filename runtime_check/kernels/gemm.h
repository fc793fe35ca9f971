#pragma once

// The single-threaded matrix product that MatMul and the convolutions are cut into.

#include <vector>

#include "core/tensor.h"

namespace onnxferry::kernels {

// A matrix in place. Its rows, or its columns if `transposed`, are contiguous and `stride` apart.
template <typename T>
struct MatrixView {
  const T* data;
  int64_t stride;
  bool transposed = false;

  MatrixView From(int64_t row, int64_t column) const {
    return {data + (transposed ? column * stride + row : row * stride + column), stride,
            transposed};
  }
};

// A part of a product's result.
struct ProductTile {
  int64_t row = 0;
  int64_t rows = 0;
  int64_t column = 0;
  int64_t columns = 0;
};

// Cuts a product into tiles for threads to share, a column of tiles at a time. The cut depends on
// the sizes alone, so results do not depend on the number of threads.
std::vector<ProductTile> CutIntoTiles(int64_t rows, int64_t columns, int64_t depth);

// c = a b, where `a` is rows x depth and `b` is depth x columns.
template <typename In, typename Out>
void Gemm(int64_t rows, int64_t columns, int64_t depth, MatrixView<In> a, MatrixView<In> b, Out* c,
          int64_t c_stride);

// Integers within ±255 are multiplied as float32, which is exact for a sum of up to this many
// products. That is fast on every processor, whereas oneDNN's 8-bit products saturate without VNNI.
inline constexpr int64_t kExactDepth = 256;

// The dtype in which a product is summed, and that of its result.
struct ProductTypes {
  DType sums;
  DType result;
};
ProductTypes ChooseProductTypes(const Tensor& a, const Tensor& b);

// Returns `product(In{}, Out{})`, for the types that Gemm takes, in the dtype of a times b.
template <typename Product>
Tensor WithProductTypes(const Tensor& a, const Tensor& b, const Product& product) {
  const ProductTypes types = ChooseProductTypes(a, b);
  const Tensor sums = types.sums == kFloat32   ? product(float{}, float{})
                      : types.sums == kFloat64 ? product(double{}, double{})
                      : types.sums == kInt32   ? product(float{}, int32_t{})
                                               : product(int64_t{}, int64_t{});
  return sums.As(types.result);
}

// `bias` as `count` elements of `dtype`; zeros if it is undefined.
Tensor BiasOrZeros(const Tensor& bias, int64_t count, DType dtype);

// Adds one number to each of `count` elements.
template <typename T>
void AddToEach(T addend, T* values, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) values[i] += addend;
}

}  // namespace onnxferry::kernels
