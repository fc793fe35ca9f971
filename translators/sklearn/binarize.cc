#include "frontend/sklearn/attrs/binarize.h"

#include "translators/sklearn/common/arrays.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

Value Binarize(Value x, const BinarizeAttrs& attrs) {
  // Integers are compared as floats: of the threshold's type, if that is one.
  const bool typed_float = attrs.threshold_dtype && IsFloat(*attrs.threshold_dtype);
  const DType lane = IsFloat(x.dtype()) ? x.dtype()
                     : typed_float      ? *attrs.threshold_dtype
                                        : kFloat64;
  // A Python number is rounded to the type that it meets. A NumPy scalar keeps its value.
  const double threshold = attrs.threshold_dtype
                               ? attrs.threshold
                               : Tensor::Scalar(attrs.threshold).As(lane).Item<double>();
  if (lane == kFloat64) return Cast(Cast(x, lane) > threshold, x.dtype());
  if (x.dtype() == kFloat32 && Runs(x.builder(), "ai.onnx.ml.Binarizer", kFloat32)) {
    return Emit("ai.onnx.ml.Binarizer", {x}, {{"threshold", RoundedDown(threshold)}});
  }
  return Cast(Cast(Cast(x, lane), kFloat32) > RoundedDown(threshold), x.dtype());
}

constexpr Translator kBinarize[] = {{"binarize", Bind<Binarize>}};

}  // namespace

std::span<const Translator> BinarizeTranslators() { return kBinarize; }

}  // namespace onnxferry::sklearn
