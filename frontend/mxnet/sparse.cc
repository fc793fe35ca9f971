#include "frontend/mxnet/sparse.h"

#include <algorithm>
#include <cstring>

#include "core/error.h"
#include "frontend/files/archive.h"

namespace onnxferry::mxnet {
namespace {

void RequireBoundedGrowth(const Shape& shape, const LazyTensor& values) {
  const int64_t width = SizeOf(values.dtype());
  Require(NumElements(shape) * width <= ExpansionLimit(values.count() * width),
          "a sparse array of shape ", ToString(shape), " with ", values.count(),
          " stored values is past the limit of 1 GiB plus 20 times its stored size");
}

Ints IndicesBelow(const LazyTensor& stored, int64_t end) {
  Ints indices = stored.Load().ToVector<int64_t>();
  for (int64_t index : indices) {
    Require(index >= 0 && index < end, "a sparse weight is damaged: it has the index ", index,
            " where the highest is ", end - 1);
  }
  return indices;
}

// Zeros, with the i-th run of `run` values at run `places[i]`.
Tensor Scatter(const Shape& shape, const Tensor& values, const Ints& places, int64_t run) {
  Tensor dense = Tensor::Zeros(values.dtype(), shape);
  const size_t run_bytes = run * SizeOf(values.dtype());
  for (size_t i = 0; i < places.size(); ++i) {
    std::memcpy(dense.mutable_bytes().data() + places[i] * run_bytes,
                values.bytes().data() + i * run_bytes, run_bytes);
  }
  return dense;
}

}  // namespace

LazyTensor FromRowSparse(const Shape& shape, const LazyTensor& values, const LazyTensor& rows) {
  RequireBoundedGrowth(shape, values);
  Require(!shape.empty(), "a row-sparse array has no rows");
  const int64_t row_size = NumElements(std::span(shape).subspan(1));
  Require(rows.count() <= shape[0] && values.count() == rows.count() * row_size,
          "a row-sparse array has ", values.count(), " values for ", rows.count(), " rows of ",
          row_size);
  return {values.dtype(), shape,
          [=] { return Scatter(shape, values.Load(), IndicesBelow(rows, shape[0]), row_size); }};
}

LazyTensor FromCompressedRows(const Shape& shape, const LazyTensor& values,
                              const LazyTensor& row_starts, const LazyTensor& columns) {
  RequireBoundedGrowth(shape, values);
  // A matrix of zeros may have no row starts at all.
  Require(shape.size() == 2 && columns.count() == values.count() &&
              (values.count() == 0 || row_starts.count() - 1 == shape[0]),
          "the indices of a CSR array do not fit its shape ", ToString(shape));
  return {values.dtype(), shape, [=] {
            if (values.count() == 0) return Tensor::Zeros(values.dtype(), shape);
            const Ints starts = IndicesBelow(row_starts, values.count() + 1);
            Require(std::ranges::is_sorted(starts) && starts.front() == 0 &&
                        starts.back() == values.count(),
                    "a sparse weight is damaged: its rows are out of order");
            Ints places = IndicesBelow(columns, shape[1]);
            for (int64_t row = 0; row < shape[0]; ++row) {
              for (int64_t i = starts[row]; i < starts[row + 1]; ++i) places[i] += row * shape[1];
            }
            return Scatter(shape, values.Load(), places, 1);
          }};
}

}  // namespace onnxferry::mxnet
