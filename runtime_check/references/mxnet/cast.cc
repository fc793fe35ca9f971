// Casts, and the operators that pass their input on in inference.

#include "frontend/mxnet/attrs/cast.h"

#include <algorithm>

#include "frontend/mxnet/attrs/elementwise.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensor Copy(const Tensor& x) { return x; }
Tensor ScaleGradient(const Tensor& x, const ScalarAttrs& /*of_gradient*/) { return x; }
Tensor Convert(const Tensor& x, const CastAttrs& attrs) { return x.As(attrs.dtype); }

bool IsHalf(const Tensor& x) { return x.dtype() == kFloat16 || x.dtype() == kBFloat16; }
bool IsSingle(const Tensor& x) { return x.dtype() == kFloat32; }

Tensor MixedPrecisionCast(const Tensor& x, const CastAttrs& attrs) {
  return IsHalf(x) || IsSingle(x) ? x.As(attrs.dtype) : x;
}

Tensors MultiCast(std::span<const Tensor> inputs, const MultiCastAttrs& attrs) {
  Require(!inputs.empty() && attrs.num_outputs == std::ssize(inputs),
          "num_outputs does not match the ", inputs.size(), " inputs");
  CastAttrs to;
  if (attrs.cast_narrow) {
    const auto last_half = std::find_if(inputs.rbegin(), inputs.rend(), IsHalf);
    if (last_half != inputs.rend()) to.dtype = last_half->dtype();
  } else if (std::ranges::none_of(inputs, IsSingle)) {
    to.dtype = inputs[0].dtype();
  }
  Tensors outputs;
  for (const Tensor& x : inputs) outputs.push_back(MixedPrecisionCast(x, to));
  return outputs;
}

constexpr Reference kCast[] = {
    {"Cast", Bind<Convert>, kDiscrete},
    {"amp_cast", Bind<MixedPrecisionCast>, kDiscrete},
    {"amp_multicast", Bind<MultiCast>, kDiscrete},
    {"_copy", Bind<Copy>, kExact},
    {"_np_copy", Bind<Copy>, kExact},
    {"_npi_copy", Bind<Copy>, kExact},
    {"BlockGrad", Bind<Copy>, kExact},
    {"make_loss", Bind<Copy>, kExact},
    {"_contrib_gradientmultiplier", Bind<ScaleGradient>, kExact},
};

}  // namespace

std::span<const Reference> CastReferences() { return kCast; }

}  // namespace onnxferry::mxnet
