// Samplers, which draw afresh in each call.

#include "frontend/mxnet/attrs/random.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/vectors.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/kernels/sort.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/expect.h"
#include "runtime_check/references/mxnet/common/open_shape.h"

namespace onnxferry::mxnet {
namespace {

std::mt19937_64& Engine() {
  thread_local std::mt19937_64 engine;  // NOLINT(bugprone-random-generator-seed): runs must repeat.
  return engine;
}

template <typename Distribution = std::uniform_real_distribution<>>
auto Draw(Distribution distribution = Distribution()) {
  return distribution(Engine());
}

// Draws one value. A law with one parameter gets it twice.
using Law = double (*)(double, double);

double Waiting() { return Draw<std::exponential_distribution<>>(); }

double Uniform(double low, double high) { return std::lerp(low, high, Draw()); }
double Normal(double loc, double scale) { return loc + scale * Draw<std::normal_distribution<>>(); }
double Logistic(double loc, double scale) { return loc + scale * std::log(std::expm1(Waiting())); }
double Laplace(double loc, double scale) {
  return loc + std::copysign(scale * Waiting(), Draw() - 0.5);
}
double Gumbel(double loc, double scale) {
  return loc + scale * Draw<std::extreme_value_distribution<>>();
}
double ExponentialByRate(double rate, double) { return Waiting() / rate; }
double ExponentialByScale(double scale, double) { return Waiting() * scale; }
double Rayleigh(double scale, double) { return scale * std::hypot(Normal(0, 1), Normal(0, 1)); }
double Weibull(double a, double) { return std::pow(Waiting(), 1 / a); }
double Pareto(double a, double) { return std::pow(1 - Draw(), -1 / a) - 1; }
double PowerLaw(double a, double) { return std::pow(1 - Draw(), 1 / a); }
double GammaLaw(double a, double scale) {
  Require(a > 0 && scale > 0, "the parameters of a gamma distribution must be positive");
  return Draw(std::gamma_distribution<>(a, scale));
}
double BernoulliByProbability(double p, double) { return p > Draw() ? 1 : 0; }
double BernoulliByLogit(double logit, double) { return logit > Logistic(0, 1) ? 1 : 0; }

Tensor Sample(Law law, const Tensors& parameters, const Shape& shape, DType dtype) {
  std::vector<double> values = kernels::Expand(parameters.front(), shape).ToVector<double>();
  const std::vector<double> second = kernels::Expand(parameters.back(), shape).ToVector<double>();
  std::ranges::transform(values, second, values.begin(), law);
  return Tensor::Of(shape, values).As(dtype);
}

Tensors Parameters(const LawAttrs& attrs, std::span<const Tensor> inputs = {}) {
  if (inputs.size() == attrs.numbers.size()) return {inputs.begin(), inputs.end()};
  Tensors parameters;
  for (std::optional<float> number : attrs.numbers) {
    Require(number || !inputs.empty(), "a parameter of the distribution is missing");
    parameters.push_back(number ? Tensor::Scalar(*number) : inputs[0]);
  }
  return parameters;
}

template <Law kLaw, typename Attrs>
Tensor OfShape(Interpreter& interpreter, const SourceNode& node, const Attrs& law,
               const DrawsAttrs& attrs) {
  return Sample(kLaw, Parameters(law), ShapeOf(interpreter, node, attrs),
                attrs.dtype.value_or(kFloat32));
}

template <Law kLaw, typename Attrs>
Tensor Like(const Tensor& x, const Attrs& law) {
  return Sample(kLaw, Parameters(law), x.shape(), x.dtype());
}

template <Law kLaw>
Tensor ForEach(const Tensor& first, const std::optional<Tensor>& second, const DrawsAttrs& attrs) {
  const Shape column = {first.count(), 1};
  return Sample(kLaw, {first.Reshaped(column), second.value_or(first).Reshaped(column)},
                {first.count(), NumElements(attrs.shape)}, attrs.dtype.value_or(kFloat32))
      .Reshaped(Joined(first.shape(), attrs.shape));
}

template <Law kLaw, typename Attrs, bool kConcatenates = false>
Tensor Numpy(std::span<const Tensor> inputs, const Attrs& law, const NumpyDrawsAttrs& attrs) {
  const Tensors parameters = Parameters(law, inputs);
  const Shape own =
      kernels::Add(parameters.front().As(kFloat32), parameters.back().As(kFloat32)).shape();
  Shape shape =
      kConcatenates ? Joined(attrs.size.value_or(Shape()), own) : attrs.size.value_or(own);
  if (!shape.empty() && shape[0] == NumpyDrawsAttrs::kThenParameters) {
    shape = Joined(Shape{shape.begin() + 1, shape.end()}, own);
  }
  return Sample(kLaw, parameters, shape, attrs.dtype.value_or(kFloat32));
}

Tensor Bernoulli(std::span<const Tensor> inputs, const BernoulliAttrs& law,
                 const NumpyDrawsAttrs& attrs) {
  return law.is_logit ? Numpy<BernoulliByLogit>(inputs, law, attrs)
                      : Numpy<BernoulliByProbability>(inputs, law, attrs);
}

Tensor Integers(const Shape& shape, int64_t low, int64_t high) {
  Require(low < high, "there is nothing to choose from");
  Tensor draws = Tensor::Uninitialized(kInt64, shape);
  for (int64_t& draw : draws.mutable_values<int64_t>()) {
    draw = Draw(std::uniform_int_distribution<int64_t>(low, high - 1));
  }
  return draws;
}

Tensor RandInt(Interpreter& interpreter, const SourceNode& node, const RandIntAttrs& range,
               const DrawsAttrs& attrs) {
  return Integers(ShapeOf(interpreter, node, attrs), range.low, range.high)
      .As(attrs.dtype.value_or(kInt32));
}

// For each line along the last axis, `count` places of a uniform draw among its running sums.
Tensor DrawClasses(const Tensor& weights, int64_t count) {
  const int64_t classes = weights.size(-1);
  Require(classes > 0, "there is nothing to choose from");
  const Tensor sums = kernels::CumulativeSum(weights.As(kFloat64), weights.rank() - 1);
  Tensor result = Tensor::Uninitialized(kInt64, {weights.count() / classes, count});
  const std::span<int64_t> drawn = result.mutable_values<int64_t>();
  for (int64_t i = 0; i < std::ssize(drawn); ++i) {
    const std::span line = sums.values<double>().subspan(i / count * classes, classes);
    drawn[i] = std::ranges::lower_bound(line, Draw()) - line.begin();
  }
  return result;
}

Tensors Categorical(const Tensor& x, const CategoricalAttrs& attrs) {
  const int64_t count = NumElements(attrs.shape);
  const Ints classes = DrawClasses(x, count).ToVector<int64_t>();
  Shape shape = Joined(Shape{x.shape().begin(), x.shape().end() - 1}, attrs.shape);
  if (shape.empty()) shape = {1};
  const Tensor result = Tensor::Of(shape, classes).As(attrs.dtype);
  if (!attrs.get_prob) return {result};
  const std::vector<double> weights = x.ToVector<double>();
  std::vector<double> logs(classes.size());
  for (int64_t i = 0; i < std::ssize(classes); ++i) {
    logs[i] = std::log(weights[i / count * x.size(-1) + std::min(classes[i], x.size(-1) - 1)]);
  }
  return {result, Tensor::Of(shape, logs).As(x.dtype())};
}

Tensor Multinomial(const std::optional<Tensor>& input, const MultinomialAttrs& attrs) {
  const Tensor weights = input.value_or(Tensor::Vector(attrs.pvals));
  ExpectRank(weights, 1, "pvals");
  const int64_t classes = weights.count(), rows = NumElements(attrs.size);
  const Tensor drawn = DrawClasses(weights, NumElements(Shape{rows, attrs.n}));
  Tensor counts = Tensor::Zeros(kInt64, Joined(attrs.size, {classes}));
  for (int64_t i = 0; int64_t id : drawn.values<int64_t>()) {
    ++counts.mutable_values<int64_t>()[i++ / attrs.n * classes + std::min(id, classes - 1)];
  }
  return counts;
}

Tensor Choice(std::span<const Tensor> inputs, const ChoiceAttrs& attrs) {
  attrs.RequireInputs(inputs.size());
  const int64_t choices = attrs.a ? *attrs.a : inputs[0].count();
  if (attrs.replace && !attrs.weighted) return Integers(attrs.size, 0, choices);
  const Tensor weights = attrs.weighted ? inputs.back() : Tensor::Full(kFloat64, {choices}, 1);
  const int64_t count = NumElements(attrs.size);
  if (attrs.replace) return DrawClasses(weights, count).Reshaped(attrs.size);
  std::vector<double> keys = weights.ToVector<double>();
  for (double& key : keys) key = Gumbel(std::log(std::max(key, 0.0)), 1);
  return kernels::TopPositions(Tensor::Vector(keys), 0, kernels::Order::kDescending, count)
      .Reshaped(attrs.size);
}

Tensor Shuffle(const Tensor& x) {
  Tensor order = kernels::Iota(x.size(0));
  std::ranges::shuffle(order.mutable_values<int64_t>(), Engine());
  return kernels::Gather(x, order, 0);
}

using enum Agreement;
constexpr Reference kSamplers[] = {
    {"_random_uniform", Bind<OfShape<Uniform, RangeAttrs>>, kRandom},
    {"_random_normal", Bind<OfShape<Normal, LocationScaleAttrs>>, kRandom},
    {"_random_exponential", Bind<OfShape<ExponentialByRate, RateAttrs>>, kRandom},
    {"_random_uniform_like", Bind<Like<Uniform, RangeAttrs>>, kRandom},
    {"_random_normal_like", Bind<Like<Normal, LocationScaleAttrs>>, kRandom},
    {"_random_exponential_like", Bind<Like<ExponentialByRate, RateAttrs>>, kRandom},
    {"_sample_uniform", Bind<ForEach<Uniform>>, kRandom},
    {"_sample_normal", Bind<ForEach<Normal>>, kRandom},
    {"_sample_exponential", Bind<ForEach<ExponentialByRate>>, kRandom},
    {"_npi_uniform", Bind<Numpy<Uniform, RangeAttrs>>, kRandom},
    {"_npi_uniform_n", Bind<Numpy<Uniform, RangeAttrs, true>>, kRandom},
    {"_npi_normal", Bind<Numpy<Normal, LocationScaleAttrs>>, kRandom},
    {"_npi_normal_n", Bind<Numpy<Normal, LocationScaleAttrs, true>>, kRandom},
    {"_npi_logistic", Bind<Numpy<Logistic, LocationScaleAttrs>>, kRandom},
    {"_npi_gumbel", Bind<Numpy<Gumbel, LocationScaleAttrs>>, kRandom},
    {"_npi_laplace", Bind<Numpy<Laplace, LocationScaleAttrs>>, kRandom},
    {"_npi_exponential", Bind<Numpy<ExponentialByScale, ScaleAttrs>>, kRandom},
    {"_npi_rayleigh", Bind<Numpy<Rayleigh, ScaleAttrs>>, kRandom},
    {"_npi_weibull", Bind<Numpy<Weibull, ExponentAttrs>>, kRandom},
    {"_npi_pareto", Bind<Numpy<Pareto, ExponentAttrs>>, kRandom},
    {"_npi_powerd", Bind<Numpy<PowerLaw, ExponentAttrs>>, kRandom},
    {"_random_gamma", Bind<OfShape<GammaLaw, GammaAttrs<false>>>, kRandom},
    {"_random_gamma_like", Bind<Like<GammaLaw, GammaAttrs<false>>>, kRandom},
    {"_sample_gamma", Bind<ForEach<GammaLaw>>, kRandom},
    {"_npi_gamma", Bind<Numpy<GammaLaw, GammaAttrs<true>>>, kRandom},
    {"_npi_bernoulli", Bind<Bernoulli>, kRandom},
    {"_random_randint", Bind<RandInt>, kRandom},
    {"_sample_multinomial", Bind<Categorical>, kRandom},
    {"_sample_categorical", Bind<Categorical>, kRandom},
    {"_npi_multinomial", Bind<Multinomial>, kRandom},
    {"_npi_choice", Bind<Choice>, kRandom},
    {"_shuffle", Bind<Shuffle>, kRandom},
};

}  // namespace

std::span<const Reference> RandomReferences() { return kSamplers; }

}  // namespace onnxferry::mxnet
