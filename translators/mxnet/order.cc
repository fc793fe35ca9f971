// Searching and sorting. MXNet's sort leaves the order of equal elements open; here the first of
// them comes first.

#include "frontend/mxnet/attrs/order.h"

#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/joining.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value LinesOf(Value x, std::optional<int64_t> axis) {
  return RequireNumbers(FlatWithoutAxis(x, axis));
}

// Positions come in the input's dtype.
template <Value (*Find)(Value, int64_t, bool)>
Value Search(Value x, const SearchAttrs& attrs) {
  const Value lines = LinesOf(x, attrs.axis);
  Value position = Find(lines, attrs.axis.value_or(0), attrs.keepdims || lines.rank() == 1);
  if (!attrs.axis && attrs.keepdims) position = Reshape(position, Sizes(x.rank(), 1));
  return Cast(position, x.dtype());
}

Value ArgMaxChannel(Value x) { return Search<ArgMaxOrNaN>(x, {.axis = 1}); }

// The first k in order, or all if k is below 1.
Ranked Rank(Value x, const SortAttrs& attrs, int64_t k = 0) {
  const Value lines = LinesOf(x, attrs.axis);
  const int64_t axis = attrs.axis.value_or(0);
  return TopK(lines, k > 0 ? Size(k) : lines.size(axis), axis, !attrs.is_ascend);
}

Value Sort(Value x, const SortAttrs& attrs) { return Rank(x, attrs).values; }

Value ArgSort(Value x, const ArgSortAttrs& attrs) {
  return Cast(Rank(x, attrs.order).indices, attrs.dtype);
}

Value MaskOf(Value x, Value indices, std::optional<int64_t> axis) {
  const Value zeros = FullLike(LinesOf(x, axis), 0);
  const Value ones = Full(x.builder(), x.dtype(), indices.shape(), 1);
  return Reshape(ScatterElements(zeros, indices, ones, axis.value_or(0)), x.shape());
}

Values Top(Value x, const TopKAttrs& attrs) {
  using enum TopKAttrs::Result;
  const auto [values, indices] = Rank(x, attrs.order, attrs.k);
  if (attrs.ret_typ == kValue) return {values};
  if (attrs.ret_typ == kMask) return {MaskOf(x, indices, attrs.order.axis)};
  const Value positions = Cast(indices, attrs.dtype);
  return attrs.ret_typ == kBoth ? Values{values, positions} : Values{positions};
}

constexpr Translator kOrder[] = {
    {"argmax", Bind<Search<ArgMaxOrNaN>>},
    {"argmin", Bind<Search<ArgMinOrNaN>>},
    {"argmax_channel", Bind<ArgMaxChannel>},
    {"sort", Bind<Sort>},
    {"argsort", Bind<ArgSort>},
    {"topk", Bind<Top>},
};

}  // namespace

std::span<const Translator> OrderTranslators() { return kOrder; }

}  // namespace onnxferry::mxnet
