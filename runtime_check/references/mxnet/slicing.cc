// Operators that take parts of a tensor.

#include "runtime_check/references/mxnet/common/slicing.h"

#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"

namespace onnxferry::mxnet {
namespace {

Tensor Slice(const Tensor& x, const SliceAttrs& attrs) {
  return kernels::Slice(x, SliceRanges(x.shape(), attrs));
}

Tensor SliceAxis(const Tensor& x, const SliceAxisAttrs& attrs) {
  const int64_t size = x.size(attrs.axis);
  if (size == 0) return x;
  auto wrapped = [&](int64_t bound) { return bound < 0 ? bound + size : bound; };
  const int64_t begin = wrapped(attrs.begin);
  const int64_t end = wrapped(attrs.end.value_or(size));
  Require(begin < end, "the slice is empty");
  return kernels::SliceAxis(x, CheckedAxis(attrs.axis, x.rank()), {begin, end - begin});
}

Tensor SliceLike(const Tensor& x, const Tensor& like, const SliceLikeAttrs& attrs) {
  std::vector<kernels::Range> ranges;
  for (int64_t size : (attrs.axes.empty() ? like : x).shape()) ranges.push_back({0, size});
  for (int64_t listed : attrs.axes) {
    const int64_t axis = CheckedAxis(listed, x.rank());
    ranges[axis].count = like.size(axis);
  }
  return kernels::Slice(x, ranges);
}

Tensors SliceChannel(const Tensor& x, const SliceChannelAttrs& attrs) {
  Require(x.size(attrs.axis) % attrs.num_outputs == 0, "a length of ", x.size(attrs.axis),
          " cannot be split into ", attrs.num_outputs, " equal parts");
  return SplitAt(
      x, {.axis = attrs.axis, .squeeze_axis = attrs.squeeze_axis, .sections = attrs.num_outputs});
}

Tensor Reverse(Tensor x, const ReverseAttrs& attrs) {
  for (int64_t axis : attrs.axis) x = kernels::Reverse(x, CheckedAxis(axis, x.rank()));
  return x;
}

Tensor Diag(const Tensor& x, const DiagAttrs& attrs) {
  return x.rank() == 1 ? DiagonalMatrix(x, attrs.k) : Diagonal(x, attrs);
}

using enum Agreement;
constexpr Reference kSlicing[] = {
    {"slice", Bind<Slice>, kExact},
    {"slice_axis", Bind<SliceAxis>, kExact},
    {"slice_like", Bind<SliceLike>, kExact},
    {"SliceChannel", Bind<SliceChannel>, kExact},
    {"_split_v2", Bind<SplitAt>, kExact},
    {"reverse", Bind<Reverse>, kExact},
    {"diag", Bind<Diag>, kExact},
    {"_np_diag", Bind<Diag>, kExact},
    {"_npi_diag", Bind<Diag>, kExact},
};

}  // namespace

std::span<const Reference> SlicingReferences() { return kSlicing; }

}  // namespace onnxferry::mxnet
