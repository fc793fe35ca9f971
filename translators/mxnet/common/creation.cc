#include "translators/mxnet/common/creation.h"

#include <cmath>

namespace onnxferry::mxnet {

Value Progression(Builder& builder, DType dtype, const Size& count, const ProgressionAttrs& attrs) {
  RequireAtLeast(attrs.repeat, 1, "repeat");
  Value terms = Iota(builder, count);
  if (attrs.repeat > 1) terms = terms / attrs.repeat;
  terms = Cast(terms, dtype);
  // MXNet takes float16 for an unsigned type, and so truncates both.
  auto scalar = [&](double x) {
    return builder.Scalar(dtype, dtype == kFloat16 ? std::trunc(x) : x);
  };
  if (attrs.step != 1) terms = terms * scalar(attrs.step);
  return attrs.start == 0 ? terms : terms + scalar(attrs.start);
}

Value Linspace(Builder& builder, const LinspaceAttrs& attrs) {
  const int64_t gaps = attrs.endpoint ? attrs.num - 1 : attrs.num;
  const double step = gaps > 0 ? (attrs.stop - attrs.start) / gaps : 0;
  return Cast(Progression(builder, kFloat64, attrs.num, {attrs.start, step}), attrs.dtype);
}

Value OnesOnDiagonal(Builder& builder, const EyeAttrs& attrs) {
  const Value row = Unsqueeze(Iota(builder, attrs.rows), {1});
  return Cast(row + attrs.k == Iota(builder, attrs.columns), attrs.dtype);
}

Value LowerTriangle(Builder& builder, const Size& rows, const Size& columns, int64_t k) {
  return Iota(builder, columns) <= Unsqueeze(Iota(builder, rows), {1}) + k;
}

}  // namespace onnxferry::mxnet
