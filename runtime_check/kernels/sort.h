#pragma once

// Sorting is stable in both directions, and a NaN is larger than every number.

#include "core/tensor.h"

namespace onnxferry::kernels {

enum class Order : std::uint8_t { kAscending, kDescending };

// The int64 positions of the first `count` elements of each line along `axis`, in sorted order.
// GatherElements gives the elements themselves.
Tensor TopPositions(const Tensor& x, int64_t axis, Order order, int64_t count);
Tensor ArgSort(const Tensor& x, int64_t axis, Order order);

// The distinct slices along an axis, in ascending order. Strings too.
struct Groups {
  Ints first;     // Where each group first occurs.
  Ints sizes;     // How often it occurs.
  Ints group_of;  // For each slice.
};
Groups GroupEqualSlices(const Tensor& x, int64_t axis);

}  // namespace onnxferry::kernels
