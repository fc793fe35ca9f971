#include "onnx_emit/reductions.h"

#include <algorithm>
#include <iterator>

namespace onnxferry {
namespace {

// Adds NaN to the extreme of each group that holds one, and zero to the others.
Value WithNaNsOf(Value x, Value extreme, const Ints& axes, bool keepdims) {
  if (!IsFloat(x.dtype()) || axes.empty()) return extreme;
  return extreme + ReduceSum(Clip(x, 0, 0), axes, keepdims);
}

Value FirstNaNOr(Value position, Value x, int64_t axis, bool keepdims) {
  if (!IsFloat(x.dtype())) return position;
  const Value is_nan = Cast(IsNaN(x), kFloat32);
  return Where(ReduceMax(is_nan, {axis}, keepdims) > 0, ArgMax(is_nan, axis, keepdims), position);
}

Value Restored(Value totals, DType dtype, const Ints& axes, bool keepdims) {
  return Cast(keepdims ? Unsqueeze(totals, axes) : totals, dtype);
}

}  // namespace

Value MergeAxesLast(Value x, const Ints& axes) {
  Ints order;
  std::ranges::set_difference(AxisRange(0, x.rank()), axes, std::back_inserter(order));
  const int64_t kept = std::ssize(order);
  order.insert(order.end(), axes.begin(), axes.end());
  const Value moved = Transpose(x, order);
  Sizes shape = moved.sizes(0, kept);
  shape.push_back(Product(moved.sizes(kept)));
  return Reshape(moved, shape);
}

Value WrappingSum(Value x, const Ints& axes, bool keepdims) {
  if (IsFloat(x.dtype()) || axes.empty()) return ReduceSum(x, axes, keepdims);
  const Value lines = Cast(MergeAxesLast(x, axes), kInt64);
  const Value ones = Full(x.builder(), kInt64, {lines.size(-1)}, 1);
  return Restored(MatMul(lines, ones), x.dtype(), axes, keepdims);
}

Value WrappingProduct(Value x, const Ints& axes, bool keepdims) {
  if (IsFloat(x.dtype()) || axes.empty()) return ReduceProd(x, axes, keepdims);
  const Value rows = MoveAxis(Cast(MergeAxesLast(x, axes), kInt64), -1, 0);
  const Value ones = Full(x.builder(), kInt64, rows.sizes(1), 1);
  const Steps steps = Loop(
      x.builder(), rows.size(0), {}, {ones},
      [&](Value i, const Values& so_far) { return Step{.states = {so_far[0] * Gather(rows, i)}}; });
  return Restored(steps.states[0], x.dtype(), axes, keepdims);
}

Value ReduceMaxOrNaN(Value x, const Ints& axes, bool keepdims) {
  return WithNaNsOf(x, ReduceMax(x, axes, keepdims), axes, keepdims);
}

Value ReduceMinOrNaN(Value x, const Ints& axes, bool keepdims) {
  return WithNaNsOf(x, ReduceMin(x, axes, keepdims), axes, keepdims);
}

Value ArgMaxOrNaN(Value x, int64_t axis, bool keepdims) {
  return FirstNaNOr(ArgMax(x, axis, keepdims), x, axis, keepdims);
}

Value ArgMinOrNaN(Value x, int64_t axis, bool keepdims) {
  return FirstNaNOr(ArgMin(x, axis, keepdims), x, axis, keepdims);
}

Value ReduceAny(Value x, const Ints& axes, bool keepdims) {
  return ReduceSum(Cast(Cast(x, kBool), kFloat32), axes, keepdims) > 0;
}

Value ReduceAll(Value x, const Ints& axes, bool keepdims) {
  return !ReduceAny(!Cast(x, kBool), axes, keepdims);
}

}  // namespace onnxferry
