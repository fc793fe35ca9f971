#include "frontend/mxnet/attrs/softmax.h"

#include <limits>

#include "onnx_emit/layers.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

using Normalizer = Value (*)(Value x, int64_t axis);

Value Softmin(Value x, int64_t axis) { return Softmax(-x, axis); }

// Applies the temperature and the result's type.
Value Tempered(Normalizer normalize, Value x, const SoftmaxAttrs& attrs) {
  RequireFloat(x, "the data");
  const DType result = attrs.dtype.value_or(x.dtype());
  Require(IsFloat(result), "dtype must be a float type, but is ", ToString(result));
  if (Holds(result, x.dtype())) x = Cast(x, result);
  if (attrs.temperature.value_or(1) != 1) x = WidenHalf(x) / *attrs.temperature;
  return Cast(normalize(x, x.Axis(attrs.axis)), result);
}

// Normalises the elements that `mask` keeps, and gives `fill` for the others.
Value Masked(Normalizer normalize, Value x, Value mask, double fill, const SoftmaxAttrs& attrs) {
  RequireFloat(x, "the data");
  const double weightless = attrs.temperature.value_or(1) < 0 ? kInfinity : -kInfinity;
  return Where(mask, Tempered(normalize, Where(mask, x, weightless), attrs), fill);
}

// Whether each position along `axis` lies before the length of its row.
Value WithinLengths(Value x, Value lengths, int64_t axis) {
  Require(IsInteger(lengths.dtype()), "the lengths must be integers, but are ",
          ToString(lengths.dtype()));
  Sizes rows = x.shape();
  rows.erase(rows.begin() + axis);
  RequireShape(lengths, rows.empty() ? Sizes{1} : rows, "the lengths");
  const Value limits = Cast(rows.empty() ? lengths : Unsqueeze(lengths, {axis}), kInt64);
  return AlongAxis(Iota(x.builder(), x.size(axis)), x, axis) < limits;
}

template <Normalizer Normalize>
Value OverWholeAxis(Value x, const SoftmaxAttrs& attrs) {
  Require(attrs.use_length != true, "use_length needs softmax, with lengths as its second input");
  return Tempered(Normalize, x, attrs);
}

Value SoftmaxUpToLengths(Value x, std::optional<Value> lengths, const SoftmaxAttrs& attrs) {
  if (!lengths) return OverWholeAxis<Softmax>(x, attrs);
  Require(attrs.use_length == true, "found a second input, although use_length is not set");
  return Masked(Softmax, x, WithinLengths(x, *lengths, x.Axis(attrs.axis)), 0, attrs);
}

Value CheckedMask(Value mask, Value x) {
  RequireRank(mask, x.rank(), "the mask");
  Require(mask.dtype() == kBool, "the mask must be bool, but is ", ToString(mask.dtype()));
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (mask.size(axis) != 1) RequireEqual(mask.size(axis), x.size(axis), "the size of the mask");
  }
  return mask;
}

Value MaskedSoftmax(Value x, Value mask, const MaskedSoftmaxAttrs& attrs) {
  return Masked(Softmax, x, CheckedMask(mask, x), 0, attrs);
}

Value MaskedLogSoftmax(Value x, Value mask, const MaskedSoftmaxAttrs& attrs) {
  return Masked(LogSoftmax, x, CheckedMask(mask, x), -kInfinity, attrs);
}

Value SoftmaxActivation(Value x, const SoftmaxActivationAttrs& attrs) {
  RequireRankAtLeast(x, attrs.across_channels ? 3 : 1, "the data");
  RequireFloat(x, "the data");
  return Softmax(x, attrs.across_channels ? 1 : -1);
}

constexpr Translator kSoftmax[] = {
    {"softmax", Bind<SoftmaxUpToLengths>},
    {"log_softmax", Bind<OverWholeAxis<LogSoftmax>>},
    {"softmin", Bind<OverWholeAxis<Softmin>>},
    {"masked_softmax", Bind<MaskedSoftmax>},
    {"masked_log_softmax", Bind<MaskedLogSoftmax>},
    {"SoftmaxActivation", Bind<SoftmaxActivation>},
};

}  // namespace

std::span<const Translator> SoftmaxTranslators() { return kSoftmax; }

}  // namespace onnxferry::mxnet
