// Functions of one tensor, element by element.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "runtime_check/kernels/activation.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/elementwise.h"
#include "runtime_check/references/mxnet/common/formulas.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensor InverseSqrt(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) { return 1 / std::sqrt(v); });
}

Tensor InverseCbrt(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) { return 1 / std::cbrt(v); });
}

Tensor HardSigmoid(const Tensor& x, const HardSigmoidAttrs& attrs) {
  return kernels::MapFloats(
      x, [=]<typename T>(T v) { return std::clamp<T>(attrs.alpha * v + attrs.beta, 0, 1); });
}

Tensor LogSigmoid(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) { return std::log(1 / (1 + std::exp(-v))); });
}

// MXNet asks for the normal quantile of (y + 1) / 2. Newton's method finds it here, from a start
// that lies above the root.
double InverseErfOf(double y) {
  constexpr double kSlopeAtZero = 2 * std::numbers::inv_sqrtpi;
  if (std::abs(y) < 1e-7) return y / kSlopeAtZero;
  const double target = std::abs(y + 1 - 1);
  if (target == 1) return y * HUGE_VAL;
  double x = std::sqrt(-std::log1p(-target * target));
  for (int step = 0; step < 8; ++step) {
    // The logarithm of erfc is nearly straight, where erf itself is flat.
    const double tail = std::erfc(x);
    const double log_tail = target < 0.5 ? std::log1p(-std::erf(x)) : std::log(tail);
    x += (log_tail - std::log1p(-target)) * tail / (kSlopeAtZero * std::exp(-x * x));
  }
  return std::copysign(x, y);
}

Tensor ErfInv(const Tensor& x) {
  const double outside = IsFloat(x.dtype()) ? NAN : 0;
  return kernels::MapIn<double>(
      x, [=](double y) { return std::abs(y) <= 1 ? InverseErfOf(y) : outside; });
}

Tensor LogGamma(const Tensor& x) { return kernels::MapIn<double>(x, &LogGammaOf); }

double DigammaOf(double x) {
  using std::numbers::pi;
  if (x <= 0) {
    if (x == std::floor(x)) return Highest(kFloat64);
    return DigammaOf(1 - x) - pi / std::tan(pi * std::remainder(x, 1));
  }
  double steps = 0;
  while (x < 40) steps += 1 / x++;
  const double t = 1 / (x * x);
  return std::log(x) - 0.5 / x - t * (1.0 / 12 - t * (1.0 / 120 - t * (1.0 / 252 - t / 240))) -
         steps;
}

Tensor Digamma(const Tensor& x) { return MapInSingle(x, &DigammaOf); }

constexpr Reference kUnary[] = {
    {"negative", Bind<Negative>, kExact},
    {"abs", Bind<Magnitude>, kExact},
    {"sign", Bind<SignOrZero>, kDiscrete},
    {"_contrib_sign_ste", Bind<SignOrZero>, kDiscrete},
    {"floor", Bind<CMath<std::floor, std::floor>>, kDiscrete},
    {"ceil", Bind<CMath<std::ceil, std::ceil>>, kDiscrete},
    {"trunc", Bind<CMath<std::trunc, std::trunc>>, kDiscrete},
    {"fix", Bind<CMath<std::trunc, std::trunc>>, kDiscrete},
    {"rint", Bind<RoundHalfDown>, kDiscrete},
    {"round", Bind<CMath<std::round, std::round>>, kDiscrete},
    {"_contrib_round_ste", Bind<CMath<std::round, std::round>>, kDiscrete},

    {"reciprocal", Bind<Inverse>, kRounded},
    {"square", Bind<Square>, kRounded},
    {"sqrt", Bind<CMath<std::sqrt, std::sqrt>>, kRounded},
    {"rsqrt", Bind<InverseSqrt>, kRounded},
    {"cbrt", Bind<CMath<std::cbrt, std::cbrt>>, kRounded},
    {"rcbrt", Bind<InverseCbrt>, kRounded},
    {"exp", Bind<kernels::Exp>, kRounded},
    {"expm1", Bind<CMath<std::expm1, std::expm1>>, kRounded},
    {"log", Bind<CMath<std::log, std::log>>, kRounded},
    {"log1p", Bind<CMath<std::log1p, std::log1p>>, kRounded},
    {"log2", Bind<CMath<std::log2, std::log2>>, kRounded},
    {"log10", Bind<CMath<std::log10, std::log10>>, kRounded},

    {"degrees", Bind<Degrees>, kRounded},
    {"radians", Bind<Radians>, kRounded},
    {"sin", Bind<CMath<std::sin, std::sin>>, kRounded},
    {"cos", Bind<CMath<std::cos, std::cos>>, kRounded},
    {"tan", Bind<CMath<std::tan, std::tan>>, kRounded},
    {"arcsin", Bind<CMath<std::asin, std::asin>>, kRounded},
    {"arccos", Bind<CMath<std::acos, std::acos>>, kRounded},
    {"arctan", Bind<CMath<std::atan, std::atan>>, kRounded},
    {"sinh", Bind<CMath<std::sinh, std::sinh>>, kRounded},
    {"cosh", Bind<CMath<std::cosh, std::cosh>>, kRounded},
    {"tanh", Bind<kernels::Tanh>, kRounded},
    {"arcsinh", Bind<CMath<std::asinh, std::asinh>>, kRounded},
    {"arccosh", Bind<CMath<std::acosh, std::acosh>>, kRounded},
    {"arctanh", Bind<CMath<std::atanh, std::atanh>>, kRounded},

    {"relu", Bind<kernels::Relu>, kExact},
    {"sigmoid", Bind<kernels::Sigmoid>, kRounded},
    {"hard_sigmoid", Bind<HardSigmoid>, kRounded},
    {"log_sigmoid", Bind<LogSigmoid>, kRounded},
    {"mish", Bind<Mish>, kRounded},
    {"softsign", Bind<SoftSign>, kRounded},

    {"erf", Bind<kernels::Erf>, kRounded},
    {"erfinv", Bind<ErfInv>, kRounded},
    {"gamma", Bind<CMath<std::tgamma, std::tgamma>>, kRounded},
    {"gammaln", Bind<LogGamma>, kRounded},
    {"digamma", Bind<Digamma>, kRounded},
};

}  // namespace

std::span<const Reference> UnaryReferences() { return kUnary; }

}  // namespace onnxferry::mxnet
