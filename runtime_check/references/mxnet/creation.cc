// Operators that make a tensor from attributes and shapes alone.

#include "frontend/mxnet/attrs/creation.h"

#include <algorithm>
#include <cmath>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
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

Tensor Progression(DType dtype, const Shape& shape, ProgressionAttrs attrs) {
  if (dtype == kFloat16) {  // MXNet's half type is not std::is_signed, so it goes the unsigned way.
    attrs.start = std::trunc(attrs.start);
    attrs.step = std::trunc(attrs.step);
  }
  Require(attrs.repeat > 0, "repeat must be positive");
  Tensor indices = kernels::Iota(NumElements(shape));
  for (int64_t& index : indices.mutable_values<int64_t>()) index /= attrs.repeat;
  const Tensor offsets = kernels::Multiply(indices.As(dtype), Tensor::Full(dtype, {}, attrs.step));
  return kernels::Add(Tensor::Full(dtype, {}, attrs.start), offsets).Reshaped(shape);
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

Tensor Linspace(const LinspaceAttrs& attrs) {
  const int64_t steps = attrs.num - attrs.endpoint;
  const double step = steps <= 0 ? 0 : (attrs.stop - attrs.start) / steps;
  Tensor points = kernels::Iota(attrs.num).As(kFloat64);
  for (double& point : points.mutable_values<double>()) point = attrs.start + step * point;
  return points.As(attrs.dtype);
}

Tensor Eye(const EyeAttrs& attrs) {
  const int64_t columns = attrs.columns > 0 ? attrs.columns : attrs.rows;
  Tensor eye = Tensor::Zeros(kBool, {attrs.rows, columns});
  for (int64_t row = 0; row < attrs.rows; ++row) {
    const int64_t column = row + attrs.k;
    if (column >= 0 && column < columns) eye.mutable_values<bool>()[row * columns + column] = true;
  }
  return eye.As(attrs.dtype);
}

using enum Agreement;
constexpr Reference kCreation[] = {
    {"_zeros", Bind<Filled<FillAttrs, 0>>, kExact},
    {"_zeros_without_dtype", Bind<Filled<UntypedFillAttrs, 0>>, kExact},
    {"_ones", Bind<Filled<FillAttrs, 1>>, kExact},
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
