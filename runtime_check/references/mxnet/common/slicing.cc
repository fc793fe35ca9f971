#include "runtime_check/references/mxnet/common/slicing.h"

#include <algorithm>
#include <cstdlib>

#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/references/mxnet/common/axis.h"

namespace onnxferry::mxnet {
namespace {

kernels::Range RangeOf(int64_t size, std::optional<int64_t> begin, std::optional<int64_t> end,
                       int64_t step) {
  Require(step != 0, "a slice cannot have a step of 0");
  auto wrapped = [&](int64_t bound) { return bound < 0 ? bound + size : bound; };
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = step > 0 ? size : size - 1;
  const int64_t first = begin      ? std::clamp(wrapped(*begin), lowest, highest)
                        : step > 0 ? lowest
                                   : highest;
  const int64_t stop = end        ? std::clamp(wrapped(*end), lowest, highest)
                       : step > 0 ? highest
                                  : lowest;
  const int64_t distance = step > 0 ? stop - first : first - stop;
  if (distance <= 0) return {0, 0};
  return {first, std::abs((distance - 1) / step) + 1, step};
}

}  // namespace

std::vector<kernels::Range> SliceRanges(const Shape& shape, const SliceAttrs& attrs) {
  Require(attrs.begin.size() <= shape.size(), "the slice has more axes than the input");
  std::vector<kernels::Range> ranges;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    auto at = [&](const auto& list) { return axis < list.size() ? list[axis] : std::nullopt; };
    ranges.push_back(
        RangeOf(shape[axis], at(attrs.begin), at(attrs.end), at(attrs.step).value_or(1)));
    Require(attrs.allows_empty || ranges.back().count > 0, "the slice is empty");
  }
  return ranges;
}

Tensors SplitAt(const Tensor& x, const SplitAttrs& attrs) {
  const int64_t axis = CheckedAxis(attrs.axis, x.rank());
  const int64_t size = x.size(axis);
  Ints starts = attrs.sections > 0 ? Ints() : attrs.indices;
  for (int64_t i = 0; i < attrs.sections; ++i) {
    starts.push_back(i * (size / attrs.sections) + std::min(i, size % attrs.sections));
  }
  starts.push_back(size);
  Tensors parts;
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    const int64_t length = starts[i + 1] - starts[i];
    Require(!attrs.squeeze_axis || length == 1, "only a part of length 1 can be squeezed");
    parts.push_back(attrs.squeeze_axis ? kernels::Pick(x, axis, starts[i])
                                       : kernels::SliceAxis(x, axis, {starts[i], length}));
  }
  return parts;
}

Tensor Diagonal(const Tensor& x, const DiagAttrs& attrs) {
  const int64_t rows = CheckedAxis(attrs.axis1, x.rank());
  const int64_t columns = CheckedAxis(attrs.axis2, x.rank());
  Require(rows != columns, "axis1 and axis2 must differ");
  const Ints all_strides = kernels::StridesOf(x.shape());
  Shape shape;
  Ints strides;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (axis == rows || axis == columns) continue;
    shape.push_back(x.size(axis));
    strides.push_back(all_strides[axis]);
  }
  const int64_t length = attrs.k >= 0 ? std::min(x.size(rows), x.size(columns) - attrs.k)
                                      : std::min(x.size(rows) + attrs.k, x.size(columns));
  shape.push_back(std::max<int64_t>(length, 0));
  if (length <= 0) return Tensor::Zeros(x.dtype(), shape);
  strides.push_back(all_strides[rows] + all_strides[columns]);
  const int64_t offset = std::abs(attrs.k) * all_strides[attrs.k >= 0 ? columns : rows];
  return kernels::StridedView(x, shape, strides, offset).ToTensor();
}

Tensor DiagonalMatrix(const Tensor& x, int64_t k) {
  const int64_t length = x.size(-1);
  const int64_t side = length + std::abs(k);
  Shape shape = kernels::WithSize(x.shape(), x.rank() - 1, side);
  shape.push_back(side);
  const Tensor zeros = Tensor::Zeros(x.dtype(), shape);
  Ints positions(length);
  for (int64_t i = 0; i < length; ++i) positions[i] = i * (side + 1) + (k >= 0 ? k : -k * side);
  const int64_t last = x.rank() - 1;
  return kernels::ScatterElements(zeros.Reshaped(kernels::WithSize(x.shape(), last, side * side)),
                                  kernels::Expand(Tensor::Vector(positions), x.shape()), x, last)
      .Reshaped(shape);
}

}  // namespace onnxferry::mxnet
