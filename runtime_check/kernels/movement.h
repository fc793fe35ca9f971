#pragma once

// Rearranges elements of any dtype, strings too. Axes count from 0, and whatever is out of range is
// rejected. A result may share its elements with the operand.

#include <span>

#include "core/tensor.h"

namespace onnxferry::kernels {

// Axis i of the result is axis order[i] of x.
Tensor Transpose(const Tensor& x, const Ints& order);
Tensor MoveAxis(const Tensor& x, int64_t from, int64_t to);

// The positions start, start + step, ..., `count` in all.
struct Range {
  int64_t start;
  int64_t count;
  int64_t step = 1;
};
// Takes one range for each axis.
Tensor Slice(const Tensor& x, const std::vector<Range>& ranges);
Tensor SliceAxis(const Tensor& x, int64_t axis, Range range);
Tensor Reverse(const Tensor& x, int64_t axis);

Tensor Concat(std::span<const Tensor> parts, int64_t axis);
// Joins parts of one shape along a new axis.
Tensor Stack(std::span<const Tensor> parts, int64_t axis);
// The sizes must add up to the axis.
Tensors Split(const Tensor& x, int64_t axis, const Ints& sizes);
// The slice at `position`, without the axis.
Tensor Pick(const Tensor& x, int64_t axis, int64_t position);

// Broadcasts x to exactly `shape`.
Tensor Expand(const Tensor& x, const Shape& shape);
// Takes one count for each axis.
Tensor Tile(const Tensor& x, const Ints& repeats);

// kReflect does not repeat the edge, and kSymmetric does.
enum class PadMode : std::uint8_t { kConstant, kEdge, kReflect, kSymmetric, kWrap };
// Takes two widths for each axis; a negative one crops. `value` holds one element of x's dtype, and
// is zero if left out.
Tensor Pad(const Tensor& x, const Ints& before, const Ints& after, PadMode mode,
           const Tensor& value = {});

}  // namespace onnxferry::kernels
