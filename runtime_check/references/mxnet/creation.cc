// Operators that make a tensor from attributes and shapes alone.

#include "runtime_check/references/mxnet/common/creation.h"

#include <cmath>

#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/open_shape.h"

namespace onnxferry::mxnet {
namespace {

template <typename Attrs, int Number>
Tensor Filled(Interpreter& interpreter, const SourceNode& node, const Attrs& attrs) {
  return Tensor::Full(attrs.dtype, ShapeOf(interpreter, node, attrs), Number);
}

Tensor FilledWithValue(Interpreter& interpreter, const SourceNode& node, const FillAttrs& attrs,
                       const FillValueAttrs& fill) {
  return Tensor::Full(attrs.dtype, ShapeOf(interpreter, node, attrs), fill.value);
}

Tensor ZerosLike(const Tensor& x, const LikeAttrs& /*attrs*/) {
  return Tensor::Zeros(x.dtype(), x.shape());
}
Tensor OnesLike(const Tensor& x, const LikeAttrs& /*attrs*/) {
  return Tensor::Full(x.dtype(), x.shape(), 1);
}

Tensor Arange(Interpreter& interpreter, const SourceNode& node, ProgressionAttrs terms,
              ArangeAttrs attrs) {
  if (!attrs.stop) {
    if (attrs.infer_range) return Progression(attrs.dtype, interpreter.ShapeLeftOpen(node), terms);
    attrs.stop = terms.start;
    terms.start = 0;
  }
  const double count = std::ceil((*attrs.stop - terms.start) / terms.step) * terms.repeat;
  return Progression(attrs.dtype, {Tensor::Scalar(count).Item<int64_t>()}, terms);
}

Tensor ArangeLike(const Tensor& x, const ProgressionAttrs& terms, const ArangeLikeAttrs& attrs) {
  return Progression(x.dtype(), attrs.axis ? Shape{x.size(*attrs.axis)} : x.shape(), terms);
}

Tensor Eye(EyeAttrs attrs) {
  attrs.columns = attrs.columns > 0 ? attrs.columns : attrs.rows;
  return OnesOnDiagonal(attrs);
}

using enum Agreement;
constexpr Reference kCreation[] = {
    {"_zeros", Bind<Filled<FillAttrs, 0>>, kExact},
    {"_npi_zeros", Bind<Filled<FillAttrs, 0>>, kExact},
    {"_zeros_without_dtype", Bind<Filled<UntypedFillAttrs, 0>>, kExact},
    {"_ones", Bind<Filled<FillAttrs, 1>>, kExact},
    {"_npi_ones", Bind<Filled<FillAttrs, 1>>, kExact},
    {"_full", Bind<FilledWithValue>, kExact},
    {"zeros_like", Bind<ZerosLike>, kExact},
    {"ones_like", Bind<OnesLike>, kExact},
    {"_arange", Bind<Arange>, kExact},
    {"_contrib_arange_like", Bind<ArangeLike>, kExact},
    {"_linspace", Bind<Linspace>, kExact},
    {"_eye", Bind<Eye>, kExact},
};

}  // namespace

std::span<const Reference> CreationReferences() { return kCreation; }

}  // namespace onnxferry::mxnet
