// Operators that make a tensor from attributes and shapes alone.

#include "translators/mxnet/common/creation.h"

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

Value Eye(Builder& builder, EyeAttrs attrs) {
  if (attrs.columns <= 0) attrs.columns = attrs.rows;
  return OnesOnDiagonal(builder, attrs);
}

constexpr Translator kCreation[] = {
    {"_zeros", Bind<Filled<FillAttrs, 0>>},
    {"_npi_zeros", Bind<Filled<FillAttrs, 0>>},
    {"_zeros_without_dtype", Bind<Filled<UntypedFillAttrs, 0>>},
    {"_ones", Bind<Filled<FillAttrs, 1>>},
    {"_npi_ones", Bind<Filled<FillAttrs, 1>>},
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
