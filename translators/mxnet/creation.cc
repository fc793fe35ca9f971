// Operators that make a tensor from attributes and shapes alone.

#include "frontend/mxnet/attrs/creation.h"

#include <cmath>

#include "translators/mxnet/common/open_shape.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

template <typename Attrs, int Number>
Value Filled(Translation& translation, const Attrs& attrs) {
  return Full(translation, attrs.dtype, ShapeOf(translation, attrs), Number);
}

Value FilledWithValue(Translation& translation, const FillAttrs& attrs,
                      const FillValueAttrs& fill) {
  return Full(translation, attrs.dtype, ShapeOf(translation, attrs), fill.value);
}

Value ZerosLike(Value x, const LikeAttrs& /*attrs*/) { return FullLike(x, 0); }
Value OnesLike(Value x, const LikeAttrs& /*attrs*/) { return FullLike(x, 1); }

// MXNet converts the start and the step to the result's type first, and computes in that.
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

Value Arange(Translation& translation, const ProgressionAttrs& progression,
             const ArangeAttrs& attrs) {
  if (attrs.infer_range && !attrs.stop) {
    return Progression(translation, attrs.dtype, translation.SizeLeftOpen(0), progression);
  }
  // With no stop, the start is the stop.
  ProgressionAttrs terms = progression;
  const double stop = attrs.stop ? *attrs.stop : std::exchange(terms.start, 0);
  const double steps = std::ceil((stop - terms.start) / terms.step);
  Require(steps >= 1 && steps <= kMaxElements, "the range is empty, or past the size limit");
  return Progression(translation, attrs.dtype, Size(static_cast<int64_t>(steps)) * terms.repeat,
                     terms);
}

Value ArangeLike(Value x, const ProgressionAttrs& progression, const ArangeLikeAttrs& attrs) {
  const Sizes shape = attrs.axis ? Sizes{x.size(*attrs.axis)} : x.shape();
  return Reshape(Progression(x.builder(), x.dtype(), Product(shape), progression), shape);
}

Value Linspace(Builder& builder, const LinspaceAttrs& attrs) {
  const int64_t gaps = attrs.endpoint ? attrs.num - 1 : attrs.num;
  const double step = gaps > 0 ? (attrs.stop - attrs.start) / gaps : 0;
  return Cast(Progression(builder, kFloat64, attrs.num, {attrs.start, step}), attrs.dtype);
}

Value Eye(Builder& builder, const EyeAttrs& attrs) {
  const Value row = Unsqueeze(Iota(builder, attrs.rows), {1});
  const Value column = Iota(builder, attrs.columns > 0 ? attrs.columns : attrs.rows);
  return Cast(row + attrs.k == column, attrs.dtype);
}

constexpr Translator kCreation[] = {
    {"_zeros", Bind<Filled<FillAttrs, 0>>},
    {"_zeros_without_dtype", Bind<Filled<UntypedFillAttrs, 0>>},
    {"_ones", Bind<Filled<FillAttrs, 1>>},
    {"_full", Bind<FilledWithValue>},
    {"zeros_like", Bind<ZerosLike>},
    {"ones_like", Bind<OnesLike>},
    {"_arange", Bind<Arange>},
    {"_contrib_arange_like", Bind<ArangeLike>},
    {"_linspace", Bind<Linspace>},
    {"_eye", Bind<Eye>},
};

}  // namespace

std::span<const Translator> CreationTranslators() { return kCreation; }

}  // namespace onnxferry::mxnet
