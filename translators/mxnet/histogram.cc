// Counts of values in bins. Each bin includes its lower edge, and the last one its upper edge too.

#include "frontend/mxnet/attrs/histogram.h"

#include "translators/mxnet/common/elementwise.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Slot 0 collects what no bin takes, and slot i + 1 is bin i.
Value CountSlots(Value slots, const Size& bins) {
  const Value zeros = Full(slots.builder(), kInt64, {bins + 1}, 0);
  return Narrow(ScatterElements(zeros, slots, FullLike(slots, 1), 0, "add"), 0, 1, bins);
}

Values WithEdges(Value x, Value edges) {
  RequireRank(edges, 1, "the edges");
  RequireAtLeast(edges.size(0), 2, "the number of edges");
  RequireSameDType(x, edges);
  const Size bins = edges.size(0) - 1;
  const Value is_inside = (x >= Narrow(edges, 0, 0, 1)) & (x <= Narrow(edges, 0, bins, 1));
  const Value first_above = ArgMax(Cast(Unsqueeze(x, {1}) < edges, kUint8), 1);
  return {CountSlots(Where(is_inside, Where(first_above == 0, bins, first_above), 0), bins), edges};
}

Values WithRange(Value x, int64_t bins, double low, double high) {
  if (low == high) {
    low -= 0.5;
    high += 0.5;
  }
  const Value step = Cast(Iota(x.builder(), bins + 1), kFloat64);
  const Value edges = Cast((step * high + (bins - step) * low) / bins, x.dtype());

  const Value wide = Cast(x, kFloat64);
  const Value is_inside = (wide >= low) & (wide <= high);
  const Value place = Minimum((wide - low) * bins / (high - low), bins - 1);
  // The edges are rounded to the dtype, which can move a value one bin either way.
  Value bin = Cast(Where(is_inside, place, 0), kInt64);
  bin = bin - Cast(x < Gather(edges, bin), kInt64);
  bin = bin + Cast((x >= Gather(edges, bin + 1)) & (bin != bins - 1), kInt64);
  return {CountSlots(Where(is_inside, bin + 1, 0), bins), edges};
}

Values Histogram(Value data, std::optional<Value> edges, const HistogramAttrs& attrs) {
  Require(edges.has_value() != attrs.bin_cnt.has_value(), "give either the edges or bin_cnt");
  const Value x = Reshape(RequireNumbers(data), {data.count()});
  return edges ? WithEdges(x, *edges)
               : WithRange(x, *attrs.bin_cnt, attrs.range[0], attrs.range[1]);
}

constexpr Translator kHistogram[] = {
    {"_histogram", Bind<Histogram>},
};

}  // namespace

std::span<const Translator> HistogramTranslators() { return kHistogram; }

}  // namespace onnxferry::mxnet
