#include "runtime_check/kernels/gemm.h"

#include <algorithm>
#include <cstdint>
#include <new>

#include <oneapi/dnnl/dnnl.h>

#include "core/error.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/kernels/wide.h"

namespace onnxferry::kernels {
namespace {

// oneDNN generates its code on first use, which takes longer than all of a small model's products.
constexpr int64_t kLeastLibraryProduct = 1 << 21;

template <typename T>
T Dot(const T* a, const T* b, int64_t count) {
  // Separate partial sums keep several vector additions in flight.
  constexpr int kWidth = 16;
  T sums[kWidth] = {};
  int64_t k = 0;
  for (; k + kWidth <= count; k += kWidth) {
#pragma omp simd
    for (int i = 0; i < kWidth; ++i) sums[i] += a[k + i] * b[k + i];
  }
  T total = 0;
  for (; k < count; ++k) total += a[k] * b[k];
  for (T sum : sums) total += sum;
  return total;
}

// One row of the result, in blocks of kWidth sums that stay in registers. Returns where it stopped.
template <int kWidth, typename T>
int64_t SumRows(const T* factors, int64_t depth, MatrixView<T> b, int64_t begin, int64_t end,
                T* c) {
  for (; begin + kWidth <= end; begin += kWidth) {
    T sums[kWidth] = {};
    for (int64_t k = 0; k < depth; ++k) {
      const T* b_row = b.data + k * b.stride + begin;
#pragma GCC unroll 64
      for (int i = 0; i < kWidth; ++i) sums[i] += factors[k] * b_row[i];
    }
#pragma GCC unroll 64
    for (int i = 0; i < kWidth; ++i) c[begin + i] = sums[i];
  }
  return begin;
}

template <typename T>
void LoopGemm(int64_t rows, int64_t columns, int64_t depth, MatrixView<T> a, MatrixView<T> b, T* c,
              int64_t c_stride) {
  constexpr int kWidest = 256 / sizeof(T);
  const bool has_dense_columns = b.transposed || (columns == 1 && b.stride == 1);
  std::vector<T> copied_row(a.transposed ? depth : 0);
  WithWidestVectors([&] {
    for (int64_t i = 0; i < rows; ++i, c += c_stride) {
      for (int64_t k = 0; k < std::ssize(copied_row); ++k) copied_row[k] = *a.From(i, k).data;
      const T* a_row = a.transposed ? copied_row.data() : a.From(i, 0).data;
      if (has_dense_columns) {
        for (int64_t j = 0; j < columns; ++j) c[j] = Dot(a_row, b.From(0, j).data, depth);
        continue;
      }
      int64_t done = SumRows<kWidest>(a_row, depth, b, 0, columns, c);
      done = SumRows<kWidest / 4>(a_row, depth, b, done, columns, c);
      done = SumRows<kWidest / 16>(a_row, depth, b, done, columns, c);
      SumRows<1>(a_row, depth, b, done, columns, c);
    }
  });
}

void LibraryGemm(int64_t rows, int64_t columns, int64_t depth, MatrixView<float> a,
                 MatrixView<float> b, float* c, int64_t c_stride) {
  const ThreadLimit one_thread(1);
  const dnnl_status_t status =
      dnnl_sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', rows, columns, depth, 1,
                 a.data, a.stride, b.data, b.stride, 0, c, c_stride);
  if (status == dnnl_out_of_memory) throw std::bad_alloc();
  if (status != dnnl_success) Refuse("oneDNN's matrix product failed with status ", status);
}

auto FloatGemmFor(int64_t rows, int64_t columns, int64_t depth) {
  return rows * columns * depth < kLeastLibraryProduct ? LoopGemm<float> : LibraryGemm;
}

void SmallIntegerGemm(int64_t rows, int64_t columns, int64_t depth, MatrixView<float> a,
                      MatrixView<float> b, int32_t* c, int64_t c_stride) {
  const auto multiply = FloatGemmFor(rows, columns, depth);
  std::vector<float> partial(rows * columns);
  for (int64_t i = 0; i < rows; ++i) std::fill_n(c + i * c_stride, columns, 0);
  for (int64_t k = 0; k < depth; k += kExactDepth) {
    multiply(rows, columns, std::min(kExactDepth, depth - k), a.From(0, k), b.From(k, 0),
             partial.data(), columns);
    for (int64_t i = 0; i < rows; ++i) {
      const float* from = partial.data() + i * columns;
      int32_t* to = c + i * c_stride;
#pragma omp simd
      for (int64_t j = 0; j < columns; ++j) to[j] += static_cast<int32_t>(from[j]);
    }
  }
}

template <typename T>
bool IsWithinByteRange(std::span<const T> values) {
  const T* data = values.data();
  int outside = 0;
#pragma omp simd reduction(| : outside)
  for (size_t i = 0; i < values.size(); ++i) outside |= (data[i] < -255) | (data[i] > 255);
  return outside == 0;
}

bool HoldsSmallIntegers(const Tensor& x) {
  return SizeOf(x.dtype()) == 1 ||
         (x.dtype() == kInt16 && IsWithinByteRange(x.values<std::int16_t>()));
}

int64_t DivideRoundingUp(int64_t a, int64_t b) { return (a + b - 1) / b; }

}  // namespace

std::vector<ProductTile> CutIntoTiles(int64_t rows, int64_t columns, int64_t depth) {
  constexpr double kMostWork = 1 << 25;    // Tiles are halved down to this much work,
  constexpr double kSharedWork = 1 << 22;  // and a product of more than this is halved once.
  constexpr int64_t kLeastSide = 48;       // A narrower tile costs as much to load as to multiply.
  if (rows == 0 || columns == 0) return {};
  int64_t height = rows;
  int64_t width = columns;
  for (double limit = kSharedWork; std::max(height, width) >= 2 * kLeastSide; limit = kMostWork) {
    if (static_cast<double>(std::max(height, kLeastSide)) * width * depth <= limit) break;
    int64_t& side = height > width ? height : width;
    side = DivideRoundingUp(side, 32) * 16;  // Half, in whole vector registers.
  }
  std::vector<ProductTile> tiles;
  for (int64_t column = 0; column < columns; column += width) {
    for (int64_t row = 0; row < rows; row += height) {
      tiles.push_back(
          {row, std::min(height, rows - row), column, std::min(width, columns - column)});
    }
  }
  return tiles;
}

template <typename In, typename Out>
void Gemm(int64_t rows, int64_t columns, int64_t depth, MatrixView<In> a, MatrixView<In> b, Out* c,
          int64_t c_stride) {
  if constexpr (std::is_same_v<Out, float>) {
    FloatGemmFor(rows, columns, depth)(rows, columns, depth, a, b, c, c_stride);
  } else if constexpr (std::is_same_v<Out, int32_t>) {
    SmallIntegerGemm(rows, columns, depth, a, b, c, c_stride);
  } else {
    LoopGemm(rows, columns, depth, a, b, c, c_stride);
  }
}

template void Gemm(int64_t, int64_t, int64_t, MatrixView<float>, MatrixView<float>, float*,
                   int64_t);
template void Gemm(int64_t, int64_t, int64_t, MatrixView<float>, MatrixView<float>, int32_t*,
                   int64_t);
template void Gemm(int64_t, int64_t, int64_t, MatrixView<double>, MatrixView<double>, double*,
                   int64_t);
template void Gemm(int64_t, int64_t, int64_t, MatrixView<int64_t>, MatrixView<int64_t>, int64_t*,
                   int64_t);

ProductTypes ChooseProductTypes(const Tensor& a, const Tensor& b) {
  Require(a.defined() && b.defined(), "a required input is missing");
  if (IsFloat(a.dtype()) && a.dtype() == b.dtype()) {
    return {a.dtype() == kFloat64 ? kFloat64 : kFloat32, a.dtype()};
  }
  if (!IsInteger(a.dtype()) || !IsInteger(b.dtype())) {
    Reject("cannot multiply ", ToString(a.type()), " by ", ToString(b.type()));
  }
  return {HoldsSmallIntegers(a) && HoldsSmallIntegers(b) ? kInt32 : kInt64,
          SizeOf(a.dtype()) <= 2 ? kInt32 : a.dtype()};
}

Tensor BiasOrZeros(const Tensor& bias, int64_t count, DType dtype) {
  if (!bias.defined()) return Tensor::Zeros(dtype, {count});
  if (bias.count() != count) {
    Reject("the bias is ", ToString(bias.type()), ", but there are ", count, " outputs");
  }
  return bias.As(dtype);
}

}  // namespace onnxferry::kernels
