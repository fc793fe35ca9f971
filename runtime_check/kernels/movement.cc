#include "runtime_check/kernels/movement.h"

#include <algorithm>

#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/lanes.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/kernels/reduce.h"

namespace onnxferry::kernels {
namespace {

void RequireOnePerAxis(const Tensor& x, size_t count, const char* what) {
  Require(count == x.rank(), "found ", count, " ", what, " for an input of rank ", x.rank());
}

bool Fits(Range range, int64_t size) {
  if (range.count == 0) return true;
  if (range.count < 0 || range.start < 0 || range.start >= size) return false;
  if (range.count == 1) return true;
  const int64_t gaps = range.count - 1;
  return range.step >= -(range.start / gaps) && range.step <= (size - 1 - range.start) / gaps;
}

// The position inside an axis that a position outside it copies.
int64_t PaddingSource(int64_t position, int64_t size, PadMode mode) {
  if (mode == PadMode::kEdge || size == 1) return std::clamp<int64_t>(position, 0, size - 1);
  const int64_t mirror = mode == PadMode::kReflect ? 2 * size - 2 : 2 * size - 1;
  const int64_t period = mode == PadMode::kWrap ? size : mirror + (mode == PadMode::kSymmetric);
  const int64_t phase = (position % period + period) % period;
  return phase < size ? phase : mirror - phase;
}

Tensor PadAxis(const Tensor& x, int64_t axis, int64_t before, int64_t after, PadMode mode,
               const Tensor& value) {
  if (mode == PadMode::kConstant) {
    auto margin = [&](int64_t width) { return Expand(value, WithSize(x.shape(), axis, width)); };
    return Concat(Tensors{margin(before), x, margin(after)}, axis);
  }
  const int64_t size = x.size(axis);
  Require(size > 0, "axis ", axis, " is empty, so it can only be padded with a constant");
  Tensor sources = Tensor::Uninitialized(kInt64, {before + size + after});
  int64_t position = -before;
  for (int64_t& source : sources.mutable_values<int64_t>()) {
    source = PaddingSource(position++, size, mode);
  }
  return Gather(x, sources, axis);
}

}  // namespace

Tensor Transpose(const Tensor& x, const Ints& order) {
  if (!std::ranges::is_permutation(order, AllAxes(x.rank()))) {
    Reject(ToString(order), " is not an order of the axes of ", ToString(x.shape()));
  }
  const Ints source_strides = StridesOf(x.shape());
  Shape shape;
  Ints strides;
  for (int64_t axis : order) {
    shape.push_back(x.size(axis));
    strides.push_back(source_strides[axis]);
  }
  return StridedView(x, shape, strides).ToTensor();
}

Tensor MoveAxis(const Tensor& x, int64_t from, int64_t to) {
  for (int64_t axis : {from, to}) SplitAt(x.shape(), axis);
  Ints order = AllAxes(x.rank());
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return Transpose(x, order);
}

Tensor Slice(const Tensor& x, const std::vector<Range>& ranges) {
  RequireOnePerAxis(x, ranges.size(), "ranges");
  Shape shape;
  Ints strides = StridesOf(x.shape());
  int64_t offset = 0;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const Range& range = ranges[axis];
    Require(Fits(range, x.size(axis)), range.count, " elements from ", range.start, " in steps of ",
            range.step, " do not fit axis ", axis, " of size ", x.size(axis));
    shape.push_back(range.count);
    offset += range.start * strides[axis];
    strides[axis] *= range.step;
  }
  return StridedView(x, shape, strides, offset).ToTensor();
}

Tensor SliceAxis(const Tensor& x, int64_t axis, Range range) {
  SplitAt(x.shape(), axis);
  std::vector<Range> ranges;
  for (int64_t size : x.shape()) ranges.push_back({0, size});
  ranges[axis] = range;
  return Slice(x, ranges);
}

Tensor Reverse(const Tensor& x, int64_t axis) {
  return SliceAxis(x, axis, {x.size(axis) - 1, x.size(axis), -1});
}

Tensor Concat(std::span<const Tensor> parts, int64_t axis) {
  Require(!parts.empty(), "there is nothing to join");
  const Shape common = WithSize(parts[0].shape(), axis, 0);
  Ints starts = {0};
  for (const Tensor& part : parts) {
    RequireSameDType(parts[0], part);
    if (part.rank() != common.size() || WithSize(part.shape(), axis, 0) != common) {
      Reject("cannot join ", ToString(parts[0].shape()), " and ", ToString(part.shape()),
             " along axis ", axis);
    }
    starts.push_back(starts.back() + part.size(axis));
  }
  if (parts.size() == 1) return parts[0];
  Tensor out = Tensor::Uninitialized(parts[0].dtype(), WithSize(common, axis, starts.back()));
  if (out.count() == 0) return out;
  const AxisSplit split = SplitAt(out.shape(), axis);
  WithStorage(out.dtype(), [&]<typename T>(const T&) {
    for (size_t i = 0; i < parts.size(); ++i) {
      const T* from = Storage<T>(parts[i]);
      T* to = MutableStorage<T>(out) + starts[i] * split.inner;
      const int64_t width = (starts[i + 1] - starts[i]) * split.inner;
      ParallelFor(split.outer, width + 1, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          std::copy_n(from + row * width, width, to + row * split.size * split.inner);
        }
      });
    }
  });
  return out;
}

Tensor Stack(std::span<const Tensor> parts, int64_t axis) {
  Tensors slices;
  for (const Tensor& part : parts) {
    Require(axis >= 0 && axis <= part.rank(), "cannot stack rank ", part.rank(), " at axis ", axis);
    Shape shape = part.shape();
    shape.insert(shape.begin() + axis, 1);
    slices.push_back(part.Reshaped(shape));
  }
  return Concat(slices, axis);
}

Tensors Split(const Tensor& x, int64_t axis, const Ints& sizes) {
  Tensors parts;
  int64_t start = 0;
  for (int64_t size : sizes) {
    parts.push_back(SliceAxis(x, axis, {start, size}));
    start += size;
  }
  if (start != x.size(axis)) Reject("sizes ", ToString(sizes), " do not add up to ", x.size(axis));
  return parts;
}

Tensor Pick(const Tensor& x, int64_t axis, int64_t position) {
  const Tensor slice = SliceAxis(x, axis, {position, 1});
  Shape shape = x.shape();
  shape.erase(shape.begin() + axis);
  return slice.Reshaped(shape);
}

Tensor Expand(const Tensor& x, const Shape& shape) {
  return StridedView::Broadcast(x, shape).ToTensor();
}

Tensor Tile(const Tensor& x, const Ints& repeats) {
  RequireOnePerAxis(x, repeats.size(), "repeats");
  const Ints source_strides = StridesOf(x.shape());
  Shape tiled;
  Shape interleaved;
  Ints strides;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    tiled.push_back(NumElements(Shape{repeats[axis], x.size(axis)}));
    // Axes of size 1 are left out, so that the view has no more axes than a tensor may have.
    for (const auto& [size, stride] :
         {std::pair(repeats[axis], int64_t{0}), {x.size(axis), source_strides[axis]}}) {
      if (size == 1) continue;
      interleaved.push_back(size);
      strides.push_back(stride);
    }
  }
  return StridedView(x, interleaved, strides).ToTensor().Reshaped(tiled);
}

Tensor Pad(const Tensor& x, const Ints& before, const Ints& after, PadMode mode,
           const Tensor& value) {
  for (const Ints* widths : {&before, &after}) RequireOnePerAxis(x, widths->size(), "pad widths");
  const Tensor filler = value.defined() ? value.Reshaped({}) : Tensor::Zeros(x.dtype(), {});
  std::vector<Range> kept;
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const int64_t size = x.size(axis);
    for (int64_t width : {before[axis], after[axis]}) {
      Require(width >= -kMaxElements && width <= kMaxElements, "cannot pad by ", width);
    }
    const int64_t start = std::clamp<int64_t>(-before[axis], 0, size);
    kept.push_back({start, std::clamp(size + after[axis], start, size) - start});
    shape.push_back(before[axis] + size + after[axis]);
  }
  if (NumElements(shape) == 0) return Tensor::Uninitialized(x.dtype(), shape);
  Tensor out = Slice(x, kept);
  for (int64_t axis = x.rank() - 1; axis >= 0; --axis) {
    // A crop that is wider than the data goes on into the padding of the other side.
    const int64_t margins = shape[axis] - kept[axis].count;
    const int64_t low = std::clamp<int64_t>(before[axis], 0, margins);
    if (margins > 0) out = PadAxis(out, axis, low, margins - low, mode, filler);
  }
  return out;
}

}  // namespace onnxferry::kernels
