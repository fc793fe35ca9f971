#include "translators/mxnet/common/slicing.h"

#include <cstdlib>

namespace onnxferry::mxnet {

Value SliceLeadingAxes(Value x, const SliceAttrs& attrs) {
  const size_t axes = attrs.begin.size();
  Require(attrs.end.size() == axes && (attrs.step.empty() || attrs.step.size() == axes),
          "begin, end and step must have the same length");
  std::vector<Interval> intervals;
  for (int64_t axis = 0; axis < axes; ++axis) {
    std::optional<int64_t> begin = attrs.begin[axis];
    std::optional<int64_t> end = attrs.end[axis];
    int64_t step = attrs.step.empty() ? 1 : attrs.step[axis].value_or(1);
    // Going backward from before the first element takes nothing, where ONNX takes that element.
    // Going forward through the reversed axis, they agree.
    const Size& size = x.size(axis);
    if (step < 0 && begin.value_or(0) < -1 && (!size.known() || size.number() + *begin < 0)) {
      x = Slice(x, {{.axis = axis, .step = -1}});
      begin = -1 - *begin;
      if (end) end = -1 - *end;
      step = -step;
    }
    intervals.push_back({axis, begin, end, step});
  }
  const Value part = Slice(x, intervals);
  if (!attrs.allows_empty) RequireAtLeast(part.count(), 1, "the number of elements in the slice");
  return part;
}

Values SplitAt(Value x, const SplitAttrs& attrs) {
  const Size& size = x.size(attrs.axis);
  Values parts;
  if (attrs.sections > 0) {
    if (attrs.squeeze_axis) RequireEqual(size, attrs.sections, "the length of the squeezed axis");
    Sizes lengths;
    for (int64_t i = 0; i < attrs.sections; ++i) {
      const Size rest = size + (attrs.sections - 1 - i);
      lengths.push_back(attrs.squeeze_axis ? 1 : rest / attrs.sections);
    }
    parts = Split(x, attrs.axis, lengths);
  } else {
    for (size_t i = 0; i < attrs.indices.size(); ++i) {
      const Size end = i + 1 < attrs.indices.size() ? attrs.indices[i + 1] : size;
      parts.push_back(Narrow(x, attrs.axis, attrs.indices[i], end - attrs.indices[i]));
    }
  }
  if (attrs.squeeze_axis) {
    for (Value& part : parts) part = Squeeze(part, {attrs.axis});
  }
  return parts;
}

Value Diagonal(Value x, const DiagAttrs& attrs) {
  const int64_t row_axis = x.Axis(attrs.axis1);
  const int64_t column_axis = x.Axis(attrs.axis2);
  Require(row_axis != column_axis, "axis1 and axis2 must differ");
  Ints order = AxisRange(0, x.rank());
  std::erase_if(order, [&](int64_t axis) { return axis == row_axis || axis == column_axis; });
  order.insert(order.end(), {row_axis, column_axis});
  const Value matrices = Transpose(x, order);

  const Size columns = x.size(column_axis);
  const int64_t first_row = std::max<int64_t>(-attrs.k, 0);
  const int64_t first_column = std::max<int64_t>(attrs.k, 0);
  const Size length = Max(Min(x.size(row_axis) - first_row, columns - first_column), 0);
  Sizes flat = matrices.sizes(0, -2);
  flat.push_back(x.size(row_axis) * columns);
  const Value positions =
      Iota(x.builder(), length) * (columns + 1) + (columns * first_row + first_column);
  return Gather(Reshape(matrices, flat), positions, -1);
}

Value DiagonalMatrix(Value x, int64_t k) {
  // Column j holds one element, in row j - k.
  Sizes before(x.rank(), 0);
  Sizes after = before;
  (k > 0 ? before : after).back() = std::abs(k);
  const Value by_column = Unsqueeze(Pad(x, before, after), {-2});
  const Value index = Iota(x.builder(), by_column.size(-1));
  return Where(Unsqueeze(index, {1}) + k == index, by_column, 0);
}

}  // namespace onnxferry::mxnet
