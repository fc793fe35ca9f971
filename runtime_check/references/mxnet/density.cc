// Probability densities. Each set of parameters covers a run of consecutive samples.

#include "frontend/mxnet/attrs/density.h"

#include <cmath>
#include <numbers>

#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/elementwise.h"
#include "runtime_check/references/mxnet/common/formulas.h"

namespace onnxferry::mxnet {
namespace {

using Density = double (*)(double x, double a, double b, bool is_log);

double FromLog(double log, bool is_log) { return is_log ? log : std::exp(log); }

template <typename T>
double Uniform(double, double low, double high, bool is_log) {
  const auto width = static_cast<T>(high - low);
  return is_log ? -std::log(width) : 1 / width;
}

double Normal(double x, double mean, double sigma, bool is_log) {
  const double normalizer = std::sqrt(2.0 * std::numbers::pi_v<float>) * sigma;
  const double exponent = -0.5 * (x - mean) * (x - mean) / (sigma * sigma);
  return is_log ? exponent - std::log(normalizer) : std::exp(exponent) / normalizer;
}

template <typename T>
double Exponential(double x, double lambda, double, bool is_log) {
  return is_log ? std::log(lambda) - lambda * x : lambda * std::exp(static_cast<T>(-lambda * x));
}

double Poisson(double x, double lambda, double, bool is_log) {
  return FromLog(x * std::log(lambda) - LogGammaOf(x + 1) - lambda, is_log);
}

double Gamma(double x, double a, double b, bool is_log) {
  return FromLog(a * std::log(b) + (a - 1) * std::log(x) - b * x - LogGammaOf(a), is_log);
}

double NegativeBinomial(double x, double k, double p, bool is_log) {
  const double ways = LogGammaOf(x + k) - LogGammaOf(x + 1) - LogGammaOf(k);
  return FromLog(ways + k * std::log(p) + x * std::log(1 - p), is_log);
}

double GeneralizedNegativeBinomial(double x, double mu, double alpha, bool is_log) {
  return NegativeBinomial(x, 1 / alpha, 1 / (mu * alpha + 1), is_log);
}

int64_t SamplesPerParameter(const Tensor& x, const Tensor& parameter) {
  Require(parameter.count() > 0 && x.count() % parameter.count() == 0, "parameters of shape ",
          ToString(parameter.shape()), " do not fit samples of shape ", ToString(x.shape()));
  return x.count() / parameter.count();
}

// `Narrow` is for all types but float64, where it matters how a step rounds or overflows.
template <Density Wide, Density Narrow = Wide>
Tensor OfTwo(const Tensor& x, const Tensor& a, const Tensor& b, const DensityAttrs& attrs) {
  RequireOneShape(a, b);
  const int64_t run = SamplesPerParameter(x, a);
  const std::vector<double> first = a.ToVector<double>();
  const std::vector<double> second = b.ToVector<double>();
  std::vector<double> values = x.ToVector<double>();
  const Density formula = x.dtype() == kFloat64 ? Wide : Narrow;
  for (int64_t i = 0; i < x.count(); ++i) {
    values[i] = formula(values[i], first[i / run], second[i / run], attrs.is_log);
  }
  return Tensor::Of(x.shape(), values).As(x.dtype());
}

template <Density Wide, Density Narrow = Wide>
Tensor OfOne(const Tensor& x, const Tensor& a, const DensityAttrs& attrs) {
  return OfTwo<Wide, Narrow>(x, a, a, attrs);
}

Tensor Dirichlet(const Tensor& x, const Tensor& alpha, const DensityAttrs& attrs) {
  const int64_t k = x.size(-1);
  Require(alpha.size(-1) == k, "the samples and alpha differ in their last axis");
  const int64_t run = SamplesPerParameter(x, alpha);
  const std::vector<double> samples = x.ToVector<double>();
  const std::vector<double> alphas = alpha.ToVector<double>();
  std::vector<double> values;
  for (int64_t i = 0; i < x.count() / k; ++i) {
    double total = 0;
    double log = 0;
    for (int64_t j = 0; j < k; ++j) {
      const double a = alphas[i / run * k + j];
      total += a;
      log += (a - 1) * std::log(samples[i * k + j]) - LogGammaOf(a);
    }
    values.push_back(FromLog(log + LogGammaOf(total), attrs.is_log));
  }
  const Shape shape = x.rank() == 1 ? Shape{1} : Shape(x.shape().begin(), x.shape().end() - 1);
  return Tensor::Of(shape, values).As(x.dtype());
}

using enum Agreement;
constexpr Reference kDensity[] = {
    {"_random_pdf_uniform", Bind<OfTwo<Uniform<double>, Uniform<float>>>, kRounded},
    {"_random_pdf_normal", Bind<OfTwo<Normal>>, kSummed},
    {"_random_pdf_exponential", Bind<OfOne<Exponential<double>, Exponential<float>>>, kSummed},
    {"_random_pdf_poisson", Bind<OfOne<Poisson>>, kSummed},
    {"_random_pdf_gamma", Bind<OfTwo<Gamma>>, kSummed},
    {"_random_pdf_negative_binomial", Bind<OfTwo<NegativeBinomial>>, kSummed},
    {"_random_pdf_generalized_negative_binomial", Bind<OfTwo<GeneralizedNegativeBinomial>>,
     kSummed},
    {"_random_pdf_dirichlet", Bind<Dirichlet>, kSummed},
};

}  // namespace

std::span<const Reference> DensityReferences() { return kDensity; }

}  // namespace onnxferry::mxnet
