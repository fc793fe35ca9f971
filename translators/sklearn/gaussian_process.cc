#include <cmath>
#include <numbers>

#include "onnx_emit/functions.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/pairwise.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct ProcessAttrs {
  Strings terms;       // The kernel's classes, with each operator after its operands.
  Tensors parameters;  // For each term: its scalars, and last its length scale if it has one.
  Tensor points;
  Tensor coef;
  Tensor intercept;
  Tensor variance_basis;  // Given for a classifier's probability.
  void Read(AttrReader& read) {
    read.Required("terms", terms).Numbered("parameters", parameters).Required("points", points);
    read.Required("coef", coef)("intercept", intercept)("variance_basis", variance_basis);
  }
};

// A kernel between the rows and the fitted points, and between each row and itself.
struct Covariance {
  Value across;
  Value own;
};

Value Matern(Value distance, double nu) {
  if (nu == 0.5) return Exp(-distance);
  const Value k = distance * std::sqrt(2 * nu);
  if (nu == 1.5) return (1 + k) * Exp(-k);
  if (nu == 2.5) return (1 + k + k * k / 3) * Exp(-k);
  Refuse("a Matern kernel needs a Bessel function unless nu is 0.5, 1.5, 2.5 or infinite");
}

Covariance Term(const std::string& term, const std::vector<double>& p, Value x, Value points) {
  auto number = [&](double value) { return x.builder().Scalar(kFloat64, value); };
  if (term == "ConstantKernel") return {number(p.at(0)), number(p.at(0))};
  if (term == "WhiteKernel") return {number(0), number(p.at(0))};
  if (term == "DotProduct") {
    const double bias = p.at(0) * p.at(0);
    return {Kernel(x, points, {"linear"}) + bias, SquaredNorms(x) + bias};
  }
  const double shape = p.at(0);
  const Value length = Like(x, Tensor::Vector<double>({p.begin() + 1, p.end()}));
  // scikit-learn subtracts here, and a matrix product would lose digits far from zero.
  auto distances = [](Value a, Value b) { return Distances(a, b, {"minkowski"}); };
  const Value scaled = distances(x / length, points / length);
  if (term == "RBF" || (term == "Matern" && std::isinf(shape))) {
    return {Exp(scaled * scaled * -0.5), number(1)};
  }
  if (term == "RationalQuadratic") {
    return {Pow(1 + scaled * scaled / (2 * shape), -shape), number(1)};
  }
  if (term == "Matern") return {Matern(scaled, shape), number(1)};
  const Value sine = Sin(distances(x, points) * (std::numbers::pi / shape)) / length;
  return {Exp(sine * sine * -2), number(1)};
}

Covariance Evaluate(Value x, const ProcessAttrs& attrs) {
  std::vector<Covariance> stack;
  auto pop = [&] {
    Require(!stack.empty(), "the kernel is malformed");
    const Covariance top = stack.back();
    stack.pop_back();
    return top;
  };
  for (size_t i = 0; i < attrs.terms.size(); ++i) {
    const std::string& term = attrs.terms[i];
    const std::vector<double> p = attrs.parameters.at(i).ToVector<double>();
    if (term == "Sum" || term == "Product") {
      const auto combine = term == "Sum" ? Add : Mul;
      const Covariance b = pop();
      const Covariance a = pop();
      stack.push_back({combine(a.across, b.across), combine(a.own, b.own)});
    } else if (term == "Exponentiation") {
      const Covariance base = pop();
      stack.push_back({Pow(base.across, p.at(0)), Pow(base.own, p.at(0))});
    } else {
      stack.push_back(Term(term, p, x, Like(x, attrs.points)));
    }
  }
  return pop();
}

// The logistic function's mean under a normal distribution, from Williams and Barber's fit of five
// error functions to it.
Value ExpectedLogistic(Value mean, Value variance) {
  const Value rates = Like(mean, Tensor::Vector<double>({0.41, 0.4, 0.37, 0.44, 0.39}));
  const Value weights =
      Like(mean, Tensor::Vector<double>(
                     {-1854.8214151, 3516.89893646, 221.29346712, 128.12323805, -2010.49422654}));
  // The constant comes last, or the large weights would drown a mean near zero, which still
  // decides.
  const Value terms = Erf(rates * mean / Sqrt(1 + 2 * variance * rates * rates));
  return (ReduceSum(terms * weights, {1}, true) + ReduceSum(weights, {0})) / 2;
}

Value GaussianProcess(Value x, const ProcessAttrs& attrs, const HeadAttrs& head) {
  x = Cast(x, kFloat64);
  const Covariance covariance = Evaluate(x, attrs);
  const Value across = Expand(covariance.across, {x.size(0), attrs.points.size(0)});
  const Value mean = Affine(across, attrs.coef, attrs.intercept);
  if (!attrs.variance_basis.defined()) return Finish(mean, head);
  const Value explained = Affine(across, attrs.variance_basis);
  const Value variance = covariance.own - SquaredNorms(explained);
  return Finish(ExpectedLogistic(mean, variance), head);
}

constexpr Translator kGaussianProcess[] = {{"gaussian_process", Bind<GaussianProcess>}};

}  // namespace

std::span<const Translator> GaussianProcessTranslators() { return kGaussianProcess; }

}  // namespace onnxferry::sklearn
