// Operators that take parts of a tensor.

#include "translators/mxnet/common/slicing.h"

#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Unlike `slice`, this demands that its bounds lie inside the axis.
Value SliceAxis(Value x, const SliceAxisAttrs& attrs) {
  const Size& size = x.size(attrs.axis);
  const Size begin = attrs.begin < 0 ? size + attrs.begin : attrs.begin;
  const Size end = !attrs.end ? size : *attrs.end < 0 ? size + *attrs.end : *attrs.end;
  if (size == 0) return x;
  const Size length = attrs.begin < 0 && attrs.end.value_or(-1) < 0
                          ? attrs.end.value_or(0) - attrs.begin
                          : end - begin;
  RequireAtLeast(length, 1, "the length of the slice");
  if (!length.known()) return Slice(x, {{attrs.axis, attrs.begin, attrs.end}});
  return Narrow(x, attrs.axis, begin, length);
}

Value SliceLike(Value x, Value like, const SliceLikeAttrs& attrs) {
  if (attrs.axes.empty()) RequireRank(like, x.rank(), "the second input");
  for (int64_t axis : attrs.axes.empty() ? AxisRange(0, x.rank()) : attrs.axes) {
    x = Narrow(x, axis, 0, like.size(x.Axis(axis)));
  }
  return x;
}

Values SliceChannel(Value x, const SliceChannelAttrs& attrs) {
  const Size& size = x.size(attrs.axis);
  RequireAtLeast(size, attrs.num_outputs, "the length of the axis that is split");
  const Size length = attrs.squeeze_axis ? 1 : size / attrs.num_outputs;
  Values parts = Split(x, attrs.axis, Sizes(attrs.num_outputs, length));
  if (attrs.squeeze_axis) {
    for (Value& part : parts) part = Squeeze(part, {attrs.axis});
  }
  return parts;
}

Value Reverse(Value x, const ReverseAttrs& attrs) {
  for (int64_t axis : attrs.axis) x = Slice(x, {{.axis = axis, .step = -1}});
  return x;
}

Value Diag(Value x, const DiagAttrs& attrs) {
  return x.rank() == 1 ? DiagonalMatrix(x, attrs.k) : Diagonal(x, attrs);
}

constexpr Translator kSlicing[] = {
    {"slice", Bind<SliceLeadingAxes>},
    {"slice_axis", Bind<SliceAxis>},
    {"slice_like", Bind<SliceLike>},
    {"SliceChannel", Bind<SliceChannel>},
    {"_split_v2", Bind<SplitAt>},
    {"reverse", Bind<Reverse>},
    {"diag", Bind<Diag>},
    {"_np_diag", Bind<Diag>},
    {"_npi_diag", Bind<Diag>},
};

}  // namespace

std::span<const Translator> SlicingTranslators() { return kSlicing; }

}  // namespace onnxferry::mxnet
