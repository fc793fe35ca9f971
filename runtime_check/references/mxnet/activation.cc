#include "frontend/mxnet/attrs/activation.h"

#include <cmath>
#include <numbers>
#include <random>

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/formulas.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

using kernels::MapFloats;

template <typename T>
T SoftRelu(T v) {
  return v > 20 ? v : std::log1p(std::exp(v));
}

template <typename T>
T LogSigmoid(T v) {
  return std::min<T>(v, 0) - std::log1p(std::exp(-std::abs(v)));
}

Tensor Activation(const Tensor& x, const ActivationAttrs& attrs) {
  using enum ActivationAttrs::Type;
  switch (attrs.act_type) {
    case kRelu:
      return kernels::Relu(x);
    case kSigmoid:
      return kernels::Sigmoid(x);
    case kTanh:
      return kernels::Tanh(x);
    case kSoftRelu:
      return MapFloats(x, [](auto v) { return SoftRelu(v); });
    case kSoftSign:
      return SoftSign(x);
    case kLogSigmoid:
      return MapFloats(x, [](auto v) { return LogSigmoid(v); });
    case kMish:
      break;
  }
  return Mish(x);
}

Tensor Leak(const Tensor& x, const Tensor& slopes) {
  return kernels::ZipFloats(x, slopes, [](auto v, auto slope) {
    return v > 0 ? v : static_cast<float>(v) * static_cast<float>(slope);
  });
}

// Hands gamma's sizes, last first, to those of axes 1 and 0 that they fit.
Tensor SpreadOverLeadingAxes(const Tensor& gamma, const Tensor& x) {
  Shape shape(x.rank(), 1);
  int64_t left = gamma.rank();
  for (int64_t axis = std::min<int64_t>(x.rank(), 2) - 1; axis >= 0 && left > 0; --axis) {
    const int64_t size = gamma.size(left - 1);
    if (size != x.size(axis) && size != 1) continue;
    shape[axis] = size;
    --left;
  }
  Require(left == 0, "gamma ", ToString(gamma.shape()), " does not fit the data ",
          ToString(x.shape()));
  return gamma.Reshaped(shape);
}

Tensor ScaledElu(const Tensor& x, float alpha, float scale) {
  return MapFloats(x, [=](auto v) { return scale * (v > 0 ? v : alpha * std::expm1(v)); });
}

template <typename T>
T GeluByTanh(T v) {
  constexpr T kScale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return v / 2 * (1 + std::tanh(kScale * (v + T{0.044715} * v * v * v)));
}

Tensor LeakyActivation(const Tensor& x, const std::optional<Tensor>& gamma,
                       const LeakyReluAttrs& attrs) {
  using enum LeakyReluAttrs::Type;
  const auto scalar = [&](float slope) { return Tensor::Full(x.dtype(), {}, slope); };
  switch (attrs.act_type) {
    case kLeaky:
      return Leak(x, scalar(attrs.slope));
    case kRRelu:
      return Leak(x, scalar((attrs.lower_bound + attrs.upper_bound) / 2));
    case kElu:
      return ScaledElu(x, attrs.slope, 1);
    case kSelu:
      return ScaledElu(x, 1.6732632423543772F, 1.0507009873554805F);
    case kGelu:
      return kernels::Gelu(x);
    case kGeluByTanh:
      return MapFloats(x, [](auto v) { return GeluByTanh(v); });
    case kPRelu:
      break;
  }
  if (!gamma) Reject("act_type=prelu needs a second input, gamma");
  return Leak(x, SpreadOverLeadingAxes(*gamma, x));
}

// For a negative x, GELU adds 1 to nearly -1.
Agreement LeakyAgreement(const SourceGraph& graph, const SourceNode& node) {
  using enum LeakyReluAttrs::Type;
  const auto type = ReadAttrs<LeakyReluAttrs>(graph, node).act_type;
  return type == kGelu || type == kGeluByTanh ? kSummed : kRounded;
}

bool DropsInInference(const DropoutAttrs& attrs) { return attrs.always && attrs.p > 0; }

Tensor Dropout(const Tensor& x, const DropoutAttrs& attrs) {
  if (!DropsInInference(attrs)) return x;
  Shape shape = x.shape();
  for (int64_t axis : attrs.axes) shape[CheckedAxis(axis, x.rank())] = 1;
  thread_local std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): runs must repeat.
  const float kept = 1 - attrs.p;
  std::bernoulli_distribution keeps(kept);
  Tensor mask = Tensor::Uninitialized(kFloat32, shape);
  for (float& factor : mask.mutable_values<float>())
    factor = static_cast<float>(keeps(random)) / kept;
  return kernels::Multiply(x, mask.As(x.dtype()));
}

Agreement DropoutAgreement(const SourceGraph& graph, const SourceNode& node) {
  return DropsInInference(ReadAttrs<DropoutAttrs>(graph, node)) ? kRandom : kExact;
}

constexpr Reference kActivation[] = {
    {"Activation", Bind<Activation>, kRounded},
    {"LeakyReLU", Bind<LeakyActivation>, kRounded, LeakyAgreement},
    {"Dropout", Bind<Dropout>, kExact, DropoutAgreement},
};

}  // namespace

std::span<const Reference> ActivationReferences() { return kActivation; }

}  // namespace onnxferry::mxnet
