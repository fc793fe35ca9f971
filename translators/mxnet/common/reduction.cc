#include "translators/mxnet/common/reduction.h"

#include <algorithm>
#include <cmath>

#include "onnx_emit/layers.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/formulas.h"

namespace onnxferry::mxnet {

Ints SortedAxes(Value x, Ints axes) {
  for (int64_t& axis : axes) axis = x.Axis(axis);
  std::ranges::sort(axes);
  const auto twice = std::ranges::adjacent_find(axes);
  if (twice != axes.end()) Reject("axis ", *twice, " is listed twice");
  return axes;
}

Size CountAlong(Value x, const Ints& axes) {
  Size count = 1;
  for (int64_t axis : axes) count = count * x.size(axis);
  return count;
}

Value SumOver(Value x, const Ints& axes, bool keepdims) {
  return x.dtype() == kBool ? ReduceAny(x, axes, keepdims) : WrappingSum(x, axes, keepdims);
}

Value MeanOver(Value x, const Ints& axes, bool keepdims) {
  if (x.dtype() == kBool) return ReduceAny(x, axes, keepdims);
  const Size count = CountAlong(x, axes);
  if (IsFloat(x.dtype()) && count != 0) return ReduceMean(x, axes, keepdims);
  // The count wraps too.
  return Quotient(SumOver(x, axes, keepdims), Cast(x.builder().Scalar(count), x.dtype()));
}

Value ProductOver(Value x, const Ints& axes, bool keepdims) {
  return x.dtype() == kBool ? ReduceAll(x, axes, keepdims) : WrappingProduct(x, axes, keepdims);
}

Value MaxOver(Value x, const Ints& axes, bool keepdims) {
  RequireAtLeast(CountAlong(x, axes), 1, "the number of elements to choose from");
  return x.dtype() == kBool ? ReduceAny(x, axes, keepdims) : ReduceMaxOrNaN(x, axes, keepdims);
}

Value MinOver(Value x, const Ints& axes, bool keepdims) {
  RequireAtLeast(CountAlong(x, axes), 1, "the number of elements to choose from");
  return x.dtype() == kBool ? ReduceAll(x, axes, keepdims) : ReduceMinOrNaN(x, axes, keepdims);
}

Value KahanSumOver(Value x, const Ints& axes, bool keepdims, Value counts) {
  if (!IsFloat(x.dtype())) return SumOver(x, axes, keepdims);
  Value terms = MergeAxesLast(WidenHalf(x), axes);
  if (counts.defined()) {
    counts = MergeAxesLast(counts, axes);
    terms = Where(counts, terms, 0);
  }
  Value is_spoilt = Abs(CumSum(terms, -1, /*exclusive=*/true)) > Highest(x.dtype());
  if (counts.defined()) is_spoilt = is_spoilt & counts;
  const Value sum = Cast(ReduceSum(Where(is_spoilt, NAN, terms), {-1}), x.dtype());
  return keepdims ? Unsqueeze(sum, axes) : sum;
}

Value EuclideanNormOver(Value x, const Ints& axes, bool keepdims) {
  if (x.dtype() == kBool) return ReduceAny(x, axes, keepdims);
  const Value a = WidenHalf(Magnitude(x));
  const Value peak = ReduceMax(a, axes, true);
  Value norm;
  if (IsInteger(x.dtype())) {
    // MXNet divides by the peak in integers, so all that is smaller counts as 0.
    norm = Cast(peak, kFloat64) * Sqrt(ReduceSum(Cast(a == peak, kFloat64), axes, true));
  } else {
    const Value scale = Where(peak > 0, Minimum(peak, Highest(a.dtype())), 1);
    const Value ratio = a / scale;
    // The second infinity is divided by the first.
    const Value infinities = ReduceSum(Cast(IsInf(a), a.dtype()), axes, true);
    norm = Where(infinities > 1, NAN, scale * Sqrt(ReduceSum(ratio * ratio, axes, true)));
  }
  return Cast(keepdims ? norm : Squeeze(norm, axes), x.dtype());
}

}  // namespace onnxferry::mxnet
