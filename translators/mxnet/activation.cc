#include "frontend/mxnet/attrs/activation.h"

#include "onnx_emit/layers.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// MXNet gives x itself above 20, which only float64 is fine enough to show.
Value SoftRelu(Value x) {
  return x.dtype() == kFloat64 ? Where(x > 20, x, Softplus(x)) : Softplus(x);
}

Value Activation(Value x, const ActivationAttrs& attrs) {
  using enum ActivationAttrs::Type;
  RequireFloat(x, "the data");
  switch (attrs.act_type) {
    case kRelu:
      return Relu(x);
    case kSigmoid:
      return Sigmoid(x);
    case kTanh:
      return Tanh(x);
    case kSoftRelu:
      return SoftRelu(x);
    case kSoftSign:
      return Softsign(x);
    case kLogSigmoid:
      return -Softplus(-x);
    case kMish:
      break;
  }
  return Mish(x);
}

// A vector lies along the channels, or failing that along the batch. A matrix lies along both.
Value AlignedSlopes(Value gamma, Value x) {
  RequireRankAtLeast(x, gamma.rank() == 2 ? 2 : 1, "the data");
  if (gamma.rank() != 2) RequireRank(gamma, 1, "gamma");
  RequireSameDType(x, gamma);
  const bool along_batch =
      gamma.rank() == 2 || x.rank() == 1 ||
      (x.size(1).known() && gamma.size(0) != x.size(1) && gamma.size(0) == x.size(0));
  const int64_t first = along_batch ? 0 : 1;
  Sizes shape = gamma.shape();
  for (int64_t i = 0; i < gamma.rank(); ++i) {
    if (shape[i] != 1) RequireEqual(shape[i], x.size(first + i), "the size of gamma");
  }
  shape.resize(x.rank() - first, 1);
  if (const Size count = gamma.size(0); gamma.rank() == 1 && x.rank() > 1 && count != 1 &&
                                        count != x.size(1) && !(count * x.size(1)).known()) {
    // Only at run time is it known whether the vector fits the channels.
    const Value all = x.builder().Scalar(count);
    const Size across = SizeFrom(Where(all == x.builder().Scalar(x.size(1)), all, 1));
    shape = {count / across, across};
    shape.resize(x.rank(), 1);
  }
  return Reshape(gamma, shape);
}

// MXNet applies the slope in float32, whatever the type of x.
Value Leak(Value x, const Operand& slope) {
  return Where(x > 0, x, Cast(Cast(x, kFloat32) * Cast(slope.Like(x), kFloat32), x.dtype()));
}

Value Leaky(Value x, float slope) {
  return x.dtype() == kFloat64 ? Leak(x, slope) : LeakyRelu(x, slope);
}

Value Parametric(Value x, Value slopes) {
  return x.dtype() == kFloat64 ? Leak(x, slopes) : PRelu(x, slopes);
}

Value LeakyActivation(Value x, std::optional<Value> gamma, const LeakyReluAttrs& attrs) {
  using enum LeakyReluAttrs::Type;
  RequireFloat(x, "the data");
  Require(gamma.has_value() == (attrs.act_type == kPRelu),
          "act_type=prelu takes a second input, gamma, and no other type does");
  switch (attrs.act_type) {
    case kLeaky:
      return Leaky(x, attrs.slope);
    case kPRelu:
      return Parametric(x, AlignedSlopes(*gamma, x));
    case kRRelu:
      return Leaky(x, (attrs.lower_bound + attrs.upper_bound) / 2);
    case kElu:
      return Elu(x, attrs.slope);
    case kSelu:
      return Selu(x);
    case kGelu:
      return Gelu(x);
    case kGeluByTanh:
      break;
  }
  return GeluByTanh(x);
}

Value Dropout(Value x, const DropoutAttrs& attrs) {
  if (!attrs.always || attrs.p == 0) return x;
  RequireFloat(x, "the data");
  Sizes draws = x.shape();
  for (int64_t axis : attrs.axes) draws[x.Axis(axis)] = 1;
  return x * (Cast(RandomMask(x.builder(), draws, attrs.p), x.dtype()) * (1 / (1 - attrs.p)));
}

constexpr Translator kActivation[] = {
    {"Activation", Bind<Activation>},
    {"LeakyReLU", Bind<LeakyActivation>},
    {"Dropout", Bind<Dropout>},
};

}  // namespace

std::span<const Translator> ActivationTranslators() { return kActivation; }

}  // namespace onnxferry::mxnet
