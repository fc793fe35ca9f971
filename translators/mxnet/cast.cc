// Casts, and the operators that pass their input on in inference.

#include "frontend/mxnet/attrs/cast.h"

#include "frontend/mxnet/attrs/elementwise.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value Copy(Value x) { return x; }
Value ScaleGradient(Value x, const ScalarAttrs& /*of_gradient*/) { return x; }

// MXNet reaches float16 by way of float32.
Value Convert(Value x, const CastAttrs& attrs) {
  const bool rounds_twice = x.dtype() == kFloat64 && attrs.dtype == kFloat16;
  return Cast(rounds_twice ? Cast(x, kFloat32) : x, attrs.dtype);
}

// Mixed precision leaves integers and float64 alone.
Value MixedPrecisionCast(Value x, const CastAttrs& attrs) {
  return IsFloat(x.dtype()) && x.dtype() != kFloat64 ? Cast(x, attrs.dtype) : x;
}

Values MultiCast(std::span<const Value> inputs, const MultiCastAttrs& attrs) {
  Require(!inputs.empty(), "there is nothing to cast");
  RequireEqual(inputs.size(), attrs.num_outputs, "the number of inputs");
  DType common = attrs.cast_narrow ? kFloat32 : inputs[0].dtype();
  for (Value x : inputs) {
    const bool is_narrow = x.dtype() == kFloat16 || x.dtype() == kBFloat16;
    if (attrs.cast_narrow ? is_narrow : x.dtype() == kFloat32) common = x.dtype();
  }
  Values outputs;
  for (Value x : inputs) outputs.push_back(MixedPrecisionCast(x, {common}));
  return outputs;
}

constexpr Translator kCast[] = {
    {"Cast", Bind<Convert>},
    {"amp_cast", Bind<MixedPrecisionCast>},
    {"amp_multicast", Bind<MultiCast>},
    {"_copy", Bind<Copy>},
    {"_np_copy", Bind<Copy>},
    {"_npi_copy", Bind<Copy>},
    {"BlockGrad", Bind<Copy>},
    {"make_loss", Bind<Copy>},
    {"_contrib_gradientmultiplier", Bind<ScaleGradient>},
};

}  // namespace

std::span<const Translator> CastTranslators() { return kCast; }

}  // namespace onnxferry::mxnet
