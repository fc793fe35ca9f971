#pragma once

// Where the elements of a tensor lie, and reading them in another order.

#include <span>

#include "absl/functional/function_ref.h"
#include "core/tensor.h"

namespace onnxferry::kernels {

// Element (o, i, n) of a tensor seen as [outer, size, inner] is at (o * size + i) * inner + n.
struct AxisSplit {
  int64_t outer;
  int64_t size;
  int64_t inner;

  // A line runs along the axis. Its elements are `inner` apart.
  int64_t lines() const { return outer * inner; }
  int64_t LineStart(int64_t line) const { return line / inner * size * inner + line % inner; }
};
// Rejects an axis outside [0, rank).
AxisSplit SplitAt(const Shape& shape, int64_t axis);

// The shape with `size` along `axis`.
Shape WithSize(Shape shape, int64_t axis, int64_t size);

// Row-major strides, in elements.
Ints StridesOf(const Shape& shape);

// The shape that NumPy's rule gives. Rejects shapes that do not fit together.
Shape BroadcastShapes(const Shape& a, const Shape& b);

// A tensor of `shape` whose element at an index is x's at `offset + index · strides`.
class StridedView {
 public:
  // Rejects a view that reaches outside x.
  StridedView(Tensor x, Shape shape, const Ints& strides, int64_t offset = 0);
  static StridedView Broadcast(const Tensor& x, const Shape& shape);

  // Copies `count` elements, from the view's `first` in row-major order.
  void Read(int64_t first, int64_t count, void* out) const;
  // Shares x's elements if the view holds all of them in their order.
  Tensor ToTensor() const;

 private:
  struct Axis {
    int64_t size;
    int64_t stride;
  };

  void ReadTransposed(size_t dense_axis, Tensor& out) const;

  Tensor x_;
  Shape shape_;
  int64_t offset_;
  std::vector<Axis> axes_;  // Innermost first, merged where they run on evenly. Never empty.
};

// Walks the operands, broadcast to `shape`, in blocks that fit the cache, on several threads. The
// body gets `count` adjacent elements of each operand, which belong to positions from `first` on.
void ForEachBlock(
    std::span<const Tensor> operands, const Shape& shape,
    absl::FunctionRef<void(const void* const* blocks, int64_t first, int64_t count)> body);

}  // namespace onnxferry::kernels
