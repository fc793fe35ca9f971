#include "frontend/mxnet/sparse.h"

#include <algorithm>
#include <cstring>

#include "core/error.h"

namespace onnxferry::mxnet {
namespace {

Ints IndicesBelow(const LazyTensor& stored, int64_t end) {
  Ints indices = stored.Load().ToVector<int64_t>();
  for (int64_t index : indices) {
    Require(index >= 0 && index < end, "a sparse weight is damaged: it has the index ", index,
            " where the highest is ", end - 1);
  }
  return indices;
}

// Zeros, with the i-th run of `run` values at run `places[i]`.
LazyTensor Scattered(const Shape& shape, const LazyTensor& values, const Ints& places,
                     int64_t run) {
  Ints sorted = places;
  std::ranges::sort(sorted);
  Require(std::ranges::adjacent_find(sorted) == sorted.end(),
          "a sparse weight is damaged: it has two values for one place");
  return {values.dtype(), shape, [=] {
            const Tensor stored = values.Load();
            Tensor dense = Tensor::Zeros(stored.dtype(), shape);
            const size_t run_bytes = run * SizeOf(stored.dtype());
            for (size_t i = 0; i < places.size(); ++i) {
              std::memcpy(dense.mutable_bytes().data() + places[i] * run_bytes,
                          stored.bytes().data() + i * run_bytes, run_bytes);
            }
            return dense;
          }};
}

}  // namespace

LazyTensor FromRowSparse(const Shape& shape, const LazyTensor& values, const LazyTensor& rows) {
  NumElements(shape);  // Rejects a shape past the limits.
  Require(!shape.empty(), "a row-sparse array has no rows");
  const int64_t row_size = NumElements(std::span(shape).subspan(1));
  Require(rows.count() <= shape[0] && values.count() == rows.count() * row_size,
          "a row-sparse array has ", values.count(), " values for ", rows.count(), " rows of ",
          row_size);
  return Scattered(shape, values, IndicesBelow(rows, shape[0]), row_size);
}

LazyTensor FromCompressedRows(const Shape& shape, const LazyTensor& values,
                              const LazyTensor& row_starts, const LazyTensor& columns) {
  NumElements(shape);  // Rejects a shape past the limits.
  // A matrix of zeros may have no row starts at all.
  Require(shape.size() == 2 && columns.count() == values.count() &&
              (values.count() == 0 || row_starts.count() - 1 == shape[0]),
          "the indices of a CSR array do not fit its shape ", ToString(shape));
  if (values.count() == 0) return Scattered(shape, values, {}, 1);
  const Ints starts = IndicesBelow(row_starts, values.count() + 1);
  Require(std::ranges::is_sorted(starts) && starts.front() == 0 && starts.back() == values.count(),
          "a sparse weight is damaged: its rows are out of order");
  Ints places = IndicesBelow(columns, shape[1]);
  for (int64_t row = 0; row < shape[0]; ++row) {
    for (int64_t i = starts[row]; i < starts[row + 1]; ++i) places[i] += row * shape[1];
  }
  return Scattered(shape, values, places, 1);
}

}  // namespace onnxferry::mxnet
