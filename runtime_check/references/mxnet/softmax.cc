#include "frontend/mxnet/attrs/softmax.h"

#include <limits>

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

constexpr double kMinusInfinity = -std::numeric_limits<double>::infinity();

using Normalizer = Tensor (*)(const Tensor& x, int64_t axis);

// x * sign / temperature, in a type that is as fine as the result's.
Tensor Exponents(const Tensor& x, double sign, const SoftmaxAttrs& attrs) {
  const Tensor wide = attrs.dtype == kFloat64 ? x.As(kFloat64) : kernels::Widened(x);
  const double divisor = sign * attrs.temperature.value_or(1);
  return divisor == 1 ? wide : kernels::Divide(wide, Tensor::Full(wide.dtype(), {}, divisor));
}

template <Normalizer Normalize, int Sign = 1>
Tensor Normalized(const Tensor& x, const SoftmaxAttrs& attrs) {
  return Normalize(Exponents(x, Sign, attrs), CheckedAxis(attrs.axis, x.rank()))
      .As(attrs.dtype.value_or(x.dtype()));
}

Tensor NormalizedWhere(const Tensor& mask, Normalizer normalize, const Tensor& x, double elsewhere,
                       const SoftmaxAttrs& attrs) {
  const auto keep = [&](const Tensor& values, double fill) {
    return kernels::Where(mask, values, Tensor::Full(values.dtype(), {}, fill));
  };
  const Tensor y =
      normalize(keep(Exponents(x, 1, attrs), kMinusInfinity), CheckedAxis(attrs.axis, x.rank()));
  return keep(y, elsewhere).As(attrs.dtype.value_or(x.dtype()));
}

Tensor Softmax(const Tensor& x, const std::optional<Tensor>& lengths, const SoftmaxAttrs& attrs) {
  if (!lengths) return Normalized<kernels::Softmax>(x, attrs);
  const int64_t axis = CheckedAxis(attrs.axis, x.rank());
  Shape rows = x.shape();
  Shape line(x.rank(), 1);
  std::swap(rows[axis], line[axis]);
  const Tensor mask = kernels::ZipIn<int64_t>(kernels::Iota(x.size(axis)).Reshaped(line),
                                              lengths->As(kInt64).Reshaped(rows), std::less<>());
  return NormalizedWhere(mask, kernels::Softmax, x, 0, attrs);
}

Tensor MaskedSoftmax(const Tensor& x, const Tensor& mask, const MaskedSoftmaxAttrs& attrs) {
  return NormalizedWhere(mask, kernels::Softmax, x, 0, attrs);
}

Tensor MaskedLogSoftmax(const Tensor& x, const Tensor& mask, const MaskedSoftmaxAttrs& attrs) {
  return NormalizedWhere(mask, kernels::LogSoftmax, x, kMinusInfinity, attrs);
}

Tensor SoftmaxActivation(const Tensor& x, const SoftmaxActivationAttrs& attrs) {
  return kernels::Softmax(x, attrs.across_channels ? 1 : x.rank() - 1);
}

constexpr Reference kSoftmax[] = {
    {"softmax", Bind<Softmax>, kSummed},
    {"log_softmax", Bind<Normalized<kernels::LogSoftmax>>, kSummed},
    {"softmin", Bind<Normalized<kernels::Softmax, -1>>, kSummed},
    {"masked_softmax", Bind<MaskedSoftmax>, kSummed},
    {"masked_log_softmax", Bind<MaskedLogSoftmax>, kSummed},
    {"SoftmaxActivation", Bind<SoftmaxActivation>, kSummed},
};

}  // namespace

std::span<const Reference> SoftmaxReferences() { return kSoftmax; }

}  // namespace onnxferry::mxnet
