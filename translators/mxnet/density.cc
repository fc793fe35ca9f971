// Probability densities. The parameters' shape is the start of the samples' shape.

#include "frontend/mxnet/attrs/density.h"

#include <cmath>
#include <numbers>

#include "onnx_emit/functions.h"
#include "onnx_emit/layers.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value Aligned(Value parameter, Value x) {
  RequireFloat(x, "the samples");
  RequireSameDType(x, parameter);
  RequireRankAtLeast(x, parameter.rank(), "the samples");
  RequireShape(parameter, x.sizes(0, parameter.rank()), "a parameter");
  return Unsqueeze(parameter, AxisRange(parameter.rank(), x.rank()));
}

// Whether a sample lies in the range is not tested.
Value Uniform(Value x, Value low, Value high, const DensityAttrs& attrs) {
  const Value width = Aligned(high, x) - Aligned(low, x);
  return Expand(attrs.is_log ? -Log(width) : 1 / width, x.shape());
}

Value Normal(Value x, Value mean, Value deviation, const DensityAttrs& attrs) {
  deviation = WidenHalf(Aligned(deviation, x));
  const Value distance = WidenHalf(x - Aligned(mean, x)) / deviation;
  const Value exponent = -0.5 * distance * distance;
  // MXNet rounds pi to float32, even for float64.
  const Value area = deviation * std::sqrt(2.0 * std::numbers::pi_v<float>);
  return Cast(attrs.is_log ? exponent - Log(area) : Exp(exponent) / area, x.dtype());
}

Value Exponential(Value x, Value rate, const DensityAttrs& attrs) {
  rate = Aligned(rate, x);
  return attrs.is_log ? Log(rate) - rate * x : rate * Exp(-rate * x);
}

// The rest are differences of log-gammas, which cancel, so they are worked out in float64.
Value Wide(Value x) { return Cast(x, kFloat64); }

Value FromLog(Value log, DType dtype, const DensityAttrs& attrs) {
  return Cast(attrs.is_log ? log : Exp(log), dtype);
}

Value LogOfPoisson(Value x, Value rate) { return x * Log(rate) - LogGamma(x + 1) - rate; }

Value LogOfGamma(Value x, Value shape, Value rate) {
  return shape * Log(rate) + (shape - 1) * Log(x) - rate * x - LogGamma(shape);
}

Value LogOfNegativeBinomial(Value x, Value limit, Value p) {
  return LogGamma(x + limit) - LogGamma(x + 1) - LogGamma(limit) + limit * Log(p) + x * Log(1 - p);
}

Value LogOfGeneralizedNegativeBinomial(Value x, Value mean, Value dispersion) {
  return LogOfNegativeBinomial(x, 1 / dispersion, 1 / (mean * dispersion + 1));
}

Value Poisson(Value x, Value rate, const DensityAttrs& attrs) {
  return FromLog(LogOfPoisson(Wide(x), Wide(Aligned(rate, x))), x.dtype(), attrs);
}

template <Value (*LogOf)(Value, Value, Value)>
Value OfTwoParameters(Value x, Value a, Value b, const DensityAttrs& attrs) {
  return FromLog(LogOf(Wide(x), Wide(Aligned(a, x)), Wide(Aligned(b, x))), x.dtype(), attrs);
}

// The last axis of both runs along one sample.
Value Dirichlet(Value x, Value alpha, const DensityAttrs& attrs) {
  RequireFloat(x, "the samples");
  RequireRankAtLeast(x, alpha.rank(), "the samples");
  RequireEqual(alpha.size(-1), x.size(-1), "the last axis of alpha");
  RequireEqual(alpha.sizes(0, -1), x.sizes(0, alpha.rank() - 1), "the shape of alpha");
  alpha = Wide(Unsqueeze(alpha, AxisRange(alpha.rank() - 1, x.rank() - 1)));
  auto sum = [&](Value terms) { return ReduceSum(terms, {-1}, x.rank() == 1); };
  const Value log = sum((alpha - 1) * Log(Wide(x))) + LogGamma(sum(alpha)) - sum(LogGamma(alpha));
  return FromLog(log, x.dtype(), attrs);
}

constexpr Translator kDensity[] = {
    {"_random_pdf_uniform", Bind<Uniform>},
    {"_random_pdf_normal", Bind<Normal>},
    {"_random_pdf_exponential", Bind<Exponential>},
    {"_random_pdf_poisson", Bind<Poisson>},
    {"_random_pdf_gamma", Bind<OfTwoParameters<LogOfGamma>>},
    {"_random_pdf_negative_binomial", Bind<OfTwoParameters<LogOfNegativeBinomial>>},
    {"_random_pdf_generalized_negative_binomial",
     Bind<OfTwoParameters<LogOfGeneralizedNegativeBinomial>>},
    {"_random_pdf_dirichlet", Bind<Dirichlet>},
};

}  // namespace

std::span<const Translator> DensityTranslators() { return kDensity; }

}  // namespace onnxferry::mxnet
