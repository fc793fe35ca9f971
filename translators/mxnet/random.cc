// Samplers. Each transforms uniform or normal draws.

#include "frontend/mxnet/attrs/random.h"

#include <bit>

#include "core/vectors.h"
#include "onnx_emit/functions.h"
#include "onnx_emit/functions/random.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/open_shape.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// What a distribution is made from. The parameters have the dtype of the draws, and broadcast.
struct Draws {
  Sizes shape;
  Value a;
  Value b;

  Value Uniform() const { return RandomUniform(a.builder(), a.dtype(), shape); }
  Value Normal() const { return RandomNormal(a.builder(), a.dtype(), shape); }
  Value Exponential() const { return -Log(Uniform()); }
  Value Logistic() const {
    const Value u = Uniform();
    return Log(u / (1 - u));
  }
};
using Law = Value (*)(const Draws&);

Value Uniform(const Draws& d) { return d.a + d.Uniform() * (d.b - d.a); }
Value Normal(const Draws& d) { return d.a + d.Normal() * d.b; }
Value Logistic(const Draws& d) { return d.a + d.Logistic() * d.b; }
Value Gumbel(const Draws& d) { return d.a - Log(d.Exponential()) * d.b; }
Value ExponentialByRate(const Draws& d) { return d.Exponential() / d.a; }
Value ExponentialByScale(const Draws& d) { return d.Exponential() * d.a; }
Value Rayleigh(const Draws& d) { return Sqrt(2 * d.Exponential()) * d.a; }
Value Weibull(const Draws& d) { return Pow(d.Exponential(), 1 / d.a); }
Value Pareto(const Draws& d) { return Exp(d.Exponential() / d.a) - 1; }
Value PowerLaw(const Draws& d) { return Pow(d.Uniform(), 1 / d.a); }
Value GammaLaw(const Draws& d) { return RandomGamma(d.a, d.shape) * d.b; }
Value BernoulliByProbability(const Draws& d) { return d.a > d.Uniform(); }
Value BernoulliByLogit(const Draws& d) { return d.a > d.Logistic(); }

Value Laplace(const Draws& d) {
  const Value u = d.Uniform();
  return d.a + Where(u < 0.5, Log(2 * u), -Log(2 * (1 - u))) * d.b;
}

Value Sample(Law law, const Values& parameters, const Sizes& shape, DType dtype) {
  const DType lane = dtype == kFloat64 ? kFloat64 : kFloat32;
  return Cast(law({shape, Cast(parameters.front(), lane), Cast(parameters.back(), lane)}), dtype);
}

Values Parameters(Builder& builder, std::span<const Value> inputs, const LawAttrs& attrs) {
  if (inputs.size() == attrs.numbers.size()) return {inputs.begin(), inputs.end()};
  const size_t open = std::ranges::count(attrs.numbers, std::optional<float>());
  Require(inputs.size() == open, "expected ", open, " inputs, but found ", inputs.size());
  Values parameters;
  for (std::optional<float> number : attrs.numbers) {
    Require(number || !inputs.empty(), "a parameter of the distribution is missing");
    parameters.push_back(number ? builder.Scalar(kFloat32, *number) : inputs[0]);
  }
  return parameters;
}

DType FloatResult(DType dtype) {
  Require(IsFloat(dtype), "the result must hold floats, but would be ", ToString(dtype));
  return dtype;
}

template <Law kLaw, typename Attrs>
Value OfShape(Translation& translation, const Attrs& law, const DrawsAttrs& attrs) {
  return Sample(kLaw, Parameters(translation, {}, law), ShapeOf(translation, attrs),
                FloatResult(attrs.dtype.value_or(kFloat32)));
}

template <Law kLaw, typename Attrs>
Value Like(Value x, const Attrs& law) {
  return Sample(kLaw, Parameters(x.builder(), {}, law), x.shape(), FloatResult(x.dtype()));
}

// Draws `shape` values for each element of the parameters.
template <Law kLaw, size_t kCount>
Value ForEach(std::span<const Value> inputs, const DrawsAttrs& attrs) {
  Require(inputs.size() == kCount, "expected ", kCount, " inputs, but found ", inputs.size());
  const Sizes shape = Joined(inputs[0].shape(), ToSizes(attrs.shape));
  Values parameters;
  for (Value input : inputs) {
    RequireShape(input, inputs[0].shape(), "each parameter");
    parameters.push_back(Unsqueeze(input, AxisRange(input.rank(), std::ssize(shape))));
  }
  return Sample(kLaw, parameters, shape, FloatResult(attrs.dtype.value_or(kFloat32)));
}

// `size` is the whole shape, unless it `leads` that of the parameters.
template <Law kLaw, typename Attrs, bool kLeads = false>
Value Numpy(Builder& builder, std::span<const Value> inputs, const Attrs& law,
            const NumpyDrawsAttrs& attrs) {
  Values parameters = Parameters(builder, inputs, law);
  Sizes shape = ToSizes(attrs.size.value_or(Ints()));
  const bool marked = !shape.empty() && shape[0] == NumpyDrawsAttrs::kThenParameters;
  if (marked) shape.erase(shape.begin());
  if (kLeads || marked || !attrs.size) {
    const Value both = Cast(parameters.front(), kFloat32) + Cast(parameters.back(), kFloat32);
    shape = Joined(shape, both.shape());
  }
  const Value draws = Sample(kLaw, parameters, shape, attrs.dtype.value_or(kFloat32));
  RequireShape(draws, shape, "the draws, broadcast with the parameters");
  return draws;
}

Value Bernoulli(Builder& builder, std::span<const Value> inputs, const BernoulliAttrs& law,
                const NumpyDrawsAttrs& attrs) {
  return law.is_logit ? Numpy<BernoulliByLogit>(builder, inputs, law, attrs)
                      : Numpy<BernoulliByProbability>(builder, inputs, law, attrs);
}

Value RandomBelow(Builder& builder, const Size& limit, const Sizes& shape) {
  return Cast(RandomUniform(builder, kFloat64, shape) * limit, kInt64);
}

Value RandInt(Translation& translation, const RandIntAttrs& range, const DrawsAttrs& attrs) {
  if (static_cast<double>(range.high) - range.low > 1 / Epsilon(kFloat64)) {
    Refuse("ONNX draws only floats, which cannot reach each of more than 2^52 integers");
  }
  const Value draws = RandomBelow(translation, range.high - range.low, ShapeOf(translation, attrs));
  return Cast(draws + range.low, attrs.dtype.value_or(kInt32));
}

// Draws `count` classes for each row of `weights` [rows, classes], by bisecting their running sum.
// A draw past the sum gives the number of classes.
Value DrawClasses(Value weights, const Size& count) {
  Builder& builder = weights.builder();
  const Size classes = weights.size(1);
  RequireAtLeast(classes, 1, "the number of classes");
  const Sizes shape = {weights.size(0), count};
  const Value bounds = Cast(CumSum(Cast(weights, kFloat64), 1), kFloat32);
  const Value draws = RandomUniform(builder, kFloat32, shape);
  auto halve = [&](Value, const Values& ends) -> Step {
    const Value middle = (ends[0] + ends[1]) / 2;
    const Value beyond = GatherElements(bounds, Minimum(middle, classes - 1), 1) < draws;
    return {{Where(beyond, Minimum(middle + 1, ends[1]), ends[0]), Where(beyond, ends[1], middle)}};
  };
  const uint64_t most = classes.known() ? classes.number() : kMaxElements;
  const Value zeros = Full(builder, kInt64, shape, 0);
  return Loop(builder, std::bit_width(most), {}, {zeros, zeros + classes}, halve).states[0];
}

Values Categorical(Value x, std::optional<Value> probabilities, const CategoricalAttrs& attrs) {
  if (probabilities) {
    Refuse("ONNX has no binomial sampler; end the graph before this node with --output");
  }
  RequireFloat(x, "the probabilities");
  const Value weights = Reshape(x, {Product(x.sizes(0, -1)), x.size(-1)});
  const Value classes = DrawClasses(weights, NumElements(attrs.shape));
  Sizes shape = Joined(x.sizes(0, -1), ToSizes(attrs.shape));
  if (shape.empty()) shape = {1};
  const Value result = Cast(Reshape(classes, shape), attrs.dtype);
  if (!attrs.get_prob) return {result};
  return {result,
          Reshape(Log(GatherElements(weights, Minimum(classes, x.size(-1) - 1), 1)), shape)};
}

// Counts how often each class comes up in `n` draws. The last class takes what the others leave.
Value Multinomial(Builder& builder, std::optional<Value> input, const MultinomialAttrs& attrs) {
  const Value weights = input ? *input : builder.Constant(Tensor::Vector(attrs.pvals));
  RequireRank(weights, 1, "pvals");
  const Size classes = weights.size(0);
  const Size rows = NumElements(attrs.size);
  const Value drawn =
      Reshape(DrawClasses(Unsqueeze(weights, {0}), rows * attrs.n), {rows, attrs.n});
  const Value counts = ScatterElements(Full(builder, kInt64, {rows, classes}, 0),
                                       Minimum(drawn, classes - 1), FullLike(drawn, 1), 1, "add");
  return Reshape(counts, Joined(ToSizes(attrs.size), {classes}));
}

Value Choice(Builder& builder, std::span<const Value> inputs, const ChoiceAttrs& attrs) {
  attrs.RequireInputs(inputs.size());
  const Size choices = attrs.a ? *attrs.a : inputs[0].count();
  RequireAtLeast(choices, attrs.replace ? 1 : NumElements(attrs.size), "the number of choices");
  const Sizes shape = ToSizes(attrs.size);
  if (attrs.weighted) RequireShape(inputs.back(), {choices}, "the weights");
  if (attrs.replace) {
    if (!attrs.weighted) return RandomBelow(builder, choices, shape);
    return Reshape(DrawClasses(Unsqueeze(inputs.back(), {0}), Product(shape)), shape);
  }
  // The first to finish in a race of exponential times, whose rates are the weights.
  Value times = -Log(RandomUniform(builder, kFloat64, {choices}));
  if (attrs.weighted) times = times / Maximum(Cast(inputs.back(), kFloat64), 0);
  return Reshape(TopK(times, Product(shape), 0, false).indices, shape);
}

Value Shuffle(Value x) {
  return Gather(x, TopK(RandomUniform(x.builder(), kFloat64, {x.size(0)}), x.size(0), 0).indices);
}

constexpr Translator kRandom[] = {
    {"_random_uniform", Bind<OfShape<Uniform, RangeAttrs>>},
    {"_random_normal", Bind<OfShape<Normal, LocationScaleAttrs>>},
    {"_random_exponential", Bind<OfShape<ExponentialByRate, RateAttrs>>},
    {"_random_uniform_like", Bind<Like<Uniform, RangeAttrs>>},
    {"_random_normal_like", Bind<Like<Normal, LocationScaleAttrs>>},
    {"_random_exponential_like", Bind<Like<ExponentialByRate, RateAttrs>>},
    {"_sample_uniform", Bind<ForEach<Uniform, 2>>},
    {"_sample_normal", Bind<ForEach<Normal, 2>>},
    {"_sample_exponential", Bind<ForEach<ExponentialByRate, 1>>},
    {"_npi_uniform", Bind<Numpy<Uniform, RangeAttrs>>},
    {"_npi_uniform_n", Bind<Numpy<Uniform, RangeAttrs, true>>},
    {"_npi_normal", Bind<Numpy<Normal, LocationScaleAttrs>>},
    {"_npi_normal_n", Bind<Numpy<Normal, LocationScaleAttrs, true>>},
    {"_npi_logistic", Bind<Numpy<Logistic, LocationScaleAttrs>>},
    {"_npi_gumbel", Bind<Numpy<Gumbel, LocationScaleAttrs>>},
    {"_npi_laplace", Bind<Numpy<Laplace, LocationScaleAttrs>>},
    {"_npi_exponential", Bind<Numpy<ExponentialByScale, ScaleAttrs>>},
    {"_npi_rayleigh", Bind<Numpy<Rayleigh, ScaleAttrs>>},
    {"_npi_weibull", Bind<Numpy<Weibull, ExponentAttrs>>},
    {"_npi_pareto", Bind<Numpy<Pareto, ExponentAttrs>>},
    {"_npi_powerd", Bind<Numpy<PowerLaw, ExponentAttrs>>},
    {"_random_gamma", Bind<OfShape<GammaLaw, GammaAttrs<false>>>},
    {"_random_gamma_like", Bind<Like<GammaLaw, GammaAttrs<false>>>},
    {"_sample_gamma", Bind<ForEach<GammaLaw, 2>>},
    {"_npi_gamma", Bind<Numpy<GammaLaw, GammaAttrs<true>>>},
    {"_npi_bernoulli", Bind<Bernoulli>},
    {"_random_randint", Bind<RandInt>},
    {"_sample_multinomial", Bind<Categorical>},
    {"_sample_categorical", Bind<Categorical>},
    {"_npi_multinomial", Bind<Multinomial>},
    {"_npi_choice", Bind<Choice>},
    {"_shuffle", Bind<Shuffle>},
};

}  // namespace

std::span<const Translator> RandomTranslators() { return kRandom; }

}  // namespace onnxferry::mxnet
