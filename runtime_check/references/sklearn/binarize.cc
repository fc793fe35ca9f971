#include "frontend/sklearn/attrs/binarize.h"

#include <cmath>

#include "runtime_check/reference.h"

namespace onnxferry::sklearn {
namespace {

// The widest float type among the input and the threshold, or float64 if neither has one.
DType MatchingFloatType(DType input, std::optional<DType> threshold) {
  if (!threshold || !IsFloat(*threshold)) return IsFloat(input) ? input : kFloat64;
  return IsFloat(input) && SizeOf(input) > SizeOf(*threshold) ? input : *threshold;
}

Tensor Binarize(const Tensor& x, const BinarizeAttrs& attrs) {
  for (double value : x.ToVector<double>()) {
    Require(std::isfinite(value), "the input holds NaN or infinity");
  }
  const DType floats = MatchingFloatType(x.dtype(), attrs.threshold_dtype);
  const Tensor threshold =
      Tensor::Full(attrs.threshold_dtype ? kFloat64 : floats, {}, attrs.threshold);
  const auto bound = threshold.Item<double>();
  std::vector<double> values = x.As(floats).ToVector<double>();
  for (double& value : values) value = value > bound ? 1 : 0;
  return Tensor::Of(x.shape(), values).As(x.dtype());
}

constexpr Reference kBinarize[] = {{"binarize", Bind<Binarize>, Agreement::kDiscrete}};

}  // namespace

std::span<const Reference> BinarizeReferences() { return kBinarize; }

}  // namespace onnxferry::sklearn
