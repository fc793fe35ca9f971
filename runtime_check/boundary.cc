#include "runtime_check/boundary.h"

#include <algorithm>

#include "frontend/boundary.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/movement.h"

namespace onnxferry {
namespace {

Tensor Adapt(const Tensor& input, const AdaptAttrs& attrs) {
  Tensor x = input.As(attrs.dtype);
  if (attrs.channels_last) x = kernels::MoveAxis(x, x.rank() - 1, 1);
  if (attrs.mean.defined()) x = kernels::Subtract(x, attrs.mean.As(x.dtype()));
  if (attrs.std.defined()) x = kernels::Divide(x, attrs.std.As(x.dtype()));
  return x;
}

Tensor Fill(std::span<const Tensor> sized, const FillAttrs& attrs) {
  Shape shape = attrs.sizes;
  for (size_t i = 0; i < sized.size(); ++i) {
    *std::ranges::find(shape, -1) = sized[i].size(attrs.axes[i]);
  }
  return kernels::Expand(attrs.value, shape);
}

Agreement AgreementOfAdapter(const SourceGraph& graph, const SourceNode& node) {
  const auto attrs = ReadAttrs<AdaptAttrs>(graph, node);
  return attrs.mean.defined() || attrs.std.defined() ? Agreement::kRounded : Agreement::kExact;
}

}  // namespace

void AddBoundaryOperators(References& references) {
  references.Add(kAdaptOp, {Bind<Adapt, Tensor, Interpreter>, AgreementOfAdapter});
  references.Add(kFillOp, Bind<Fill, Tensor, Interpreter>, Agreement::kExact);
}

}  // namespace onnxferry
