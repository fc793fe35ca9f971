#include "translators/boundary.h"

#include "frontend/boundary.h"

namespace onnxferry {
namespace {

Value Adapt(Value x, const AdaptAttrs& attrs) {
  if (attrs.channels_last) {
    Require(x.rank() >= 3, "with its channels last, an input has at least 3 axes");
    x = MoveAxis(x, -1, 1);
  }
  x = Cast(x, attrs.dtype);
  if (attrs.mean.defined()) x = x - x.builder().Constant(attrs.mean.As(x.dtype()));
  if (attrs.std.defined()) x = x / x.builder().Constant(attrs.std.As(x.dtype()));
  return x;
}

Value Fill(std::span<const Value> sized, const FillAttrs& attrs, Translation& translation) {
  Sizes shape;
  size_t next = 0;
  for (int64_t size : attrs.sizes) {
    shape.push_back(size < 0 ? sized[next].size(attrs.axes[next]) : size);
    next += size < 0;
  }
  return Expand(translation.Constant(attrs.value), shape);
}

}  // namespace

void AddBoundaryOperators(Translators& translators) {
  translators.Add(kAdaptOp, Bind<Adapt, Value, Translation>);
  translators.Add(kFillOp, Bind<Fill, Value, Translation>);
}

}  // namespace onnxferry
