#pragma once

// Reductions. Axes count from 0; one that is out of range or repeated is rejected.

#include "core/tensor.h"

namespace onnxferry::kernels {

// Floats are added and multiplied in double, and integers in 64 bits. A NaN wins kMax and kMin,
// which over no elements give the ends of the dtype's range.
enum class Reduction : std::uint8_t { kSum, kMean, kProduct, kMax, kMin };

// No axes means that nothing is reduced.
Tensor Reduce(const Tensor& x, Reduction reduction, const Ints& axes, bool keep_dims);

struct Contest {
  bool last_wins_ties = false;
  bool nan_wins = true;  // If not, a NaN is chosen only where it comes first.
};

// Give int64 positions. Reject an empty axis.
Tensor ArgMax(const Tensor& x, int64_t axis, bool keep_dims, Contest contest = {});
Tensor ArgMin(const Tensor& x, int64_t axis, bool keep_dims, Contest contest = {});

// Running totals, kept in the dtype's lane. An exclusive one leaves out the element itself.
Tensor CumulativeSum(const Tensor& x, int64_t axis, bool exclusive = false);
Tensor CumulativeProduct(const Tensor& x, int64_t axis, bool exclusive = false);

// 0, 1, ..., rank - 1
Ints AllAxes(int64_t rank);

}  // namespace onnxferry::kernels
