#pragma once

// Reads and writes elements of any dtype by index. Indices may have any numeric dtype; a negative
// one counts from the end, and one out of range is rejected. Axes count from 0.

#include "core/tensor.h"

namespace onnxferry::kernels {

// NumPy's take: the indices' shape replaces `axis`.
Tensor Gather(const Tensor& x, const Tensor& indices, int64_t axis);
// The result has the indices' shape. Each element comes from its own place in x, but along `axis`.
Tensor GatherElements(const Tensor& x, const Tensor& indices, int64_t axis);
// The indices' last axis holds coordinates into the axes of x that follow its batch axes.
Tensor GatherND(const Tensor& x, const Tensor& indices, int64_t batch_rank = 0);

// How an update meets the element that is there. Updates apply in row-major order.
enum class Update : std::uint8_t { kReplace, kAdd, kMultiply, kMax, kMin };

// Give a copy of x with the updates written where the matching gather would read them.
Tensor ScatterElements(const Tensor& x, const Tensor& indices, const Tensor& updates, int64_t axis,
                       Update update = Update::kReplace);
Tensor ScatterND(const Tensor& x, const Tensor& indices, const Tensor& updates,
                 Update update = Update::kReplace);

// The row-major positions of the elements that are not zero, as an int64 vector.
Tensor NonZeroPositions(const Tensor& x);
// Their coordinates, as int64[rank, count].
Tensor NonZeroCoordinates(const Tensor& x);

// 0, 1, ..., count - 1, as an int64 vector.
Tensor Iota(int64_t count);

}  // namespace onnxferry::kernels
