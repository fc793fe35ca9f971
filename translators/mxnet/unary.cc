// Functions of one tensor, element by element.

#include <cmath>
#include <numbers>

#include "onnx_emit/functions.h"
#include "onnx_emit/layers.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value InverseSqrt(Value x) { return Reciprocal(Sqrt(x)); }
Value InverseCbrt(Value x) { return Where(x == 0, Reciprocal(x), Reciprocal(Cbrt(x))); }

Value GammaLn(Value x) {
  if (x.dtype() == kInt64) RefuseLastDigit(x);
  return OnFloats<LogGamma>(x);
}

Value HardSigmoid(Value x, const HardSigmoidAttrs& attrs) {
  RequireFloat(x, "the input");
  if (!Runs(x.builder(), "HardSigmoid", x.dtype())) return Clip(x * attrs.alpha + attrs.beta, 0, 1);
  return Emit("HardSigmoid", {x}, {{"alpha", attrs.alpha}, {"beta", attrs.beta}});
}

// Written as MXNet writes it, so that it reaches minus infinity where e^-x overflows.
Value LogSigmoid(Value x) { return Cast(Log(Reciprocal(Exp(-WidenHalf(x)) + 1)), x.dtype()); }

Value ErfInv(Value x) {
  if (!IsFloat(x.dtype())) {
    // MXNet's builds give 0 outside the domain, and the only other integers in it are the poles.
    const Value real = IntegersAs(kFloat64, x);
    return Cast(Where(Abs(real) == 1, real * HUGE_VAL, 0), x.dtype());
  }
  if (x.dtype() != kFloat64) return InverseErf(x);
  // MXNet takes the tangent near 0, and elsewhere goes by way of the probability (x + 1) / 2. Both
  // cost a float64 its last digits.
  return Where(Abs(x) < 1e-7, x / (2 * std::numbers::inv_sqrtpi),
               InverseErf(Where(x < 1, x + 1 - 1, x)));
}

// A pole gives the largest float64, which is infinite in the other types.
Value Psi(Value x) {
  const Value real = IntegersAs(kFloat32, x);
  return Cast(Where((real <= 0) & (real == Floor(real)), Highest(kFloat64), Digamma(real)),
              x.dtype());
}

constexpr Translator kUnary[] = {
    {"negative", Bind<Negative>},
    {"abs", Bind<Magnitude>},
    {"sign", Bind<SignOrZero>},
    {"_contrib_sign_ste", Bind<SignOrZero>},
    {"floor", Bind<OnFloats<Floor>>},
    {"ceil", Bind<OnFloats<Ceil>>},
    {"trunc", Bind<OnFloats<Trunc>>},
    {"fix", Bind<OnFloats<Trunc>>},
    {"rint", Bind<RoundHalfDown>},
    {"round", Bind<OnFloats<RoundHalfAway>>},
    {"_contrib_round_ste", Bind<OnFloats<RoundHalfAway>>},

    {"reciprocal", Bind<Inverse>},
    {"square", Bind<Square>},
    {"sqrt", Bind<OnFloats<Sqrt>>},
    {"rsqrt", Bind<OnFloats<InverseSqrt>>},
    {"cbrt", Bind<CubeRoot>},
    {"rcbrt", Bind<OnFloats<InverseCbrt>>},
    {"exp", Bind<Tabulated<Exp, std::exp>>},
    {"expm1", Bind<Tabulated<Expm1, std::expm1>>},
    {"log", Bind<OnFloats<Log>>},
    {"log1p", Bind<OnFloats<Log1p>>},
    {"log2", Bind<OnFloats<Log2>>},
    {"log10", Bind<OnFloats<Log10>>},

    {"degrees", Bind<Degrees>},
    {"radians", Bind<Radians>},
    {"sin", Bind<OnFloats<Sin>>},
    {"cos", Bind<OnFloats<Cos>>},
    {"tan", Bind<OnFloats<Tan>>},
    {"arcsin", Bind<OnFloats<Asin>>},
    {"arccos", Bind<OnFloats<Acos>>},
    {"arctan", Bind<OnFloats<Atan>>},
    {"sinh", Bind<Tabulated<Sinh, std::sinh>>},
    {"cosh", Bind<Tabulated<Cosh, std::cosh>>},
    {"tanh", Bind<Tabulated<Tanh, std::tanh>>},
    {"arcsinh", Bind<OnFloats<Asinh>>},
    {"arccosh", Bind<OnFloats<Acosh>>},
    {"arctanh", Bind<OnFloats<Atanh>>},

    {"relu", Bind<Rectify>},
    {"sigmoid", Bind<OnFloats<Sigmoid>>},
    {"hard_sigmoid", Bind<HardSigmoid>},
    {"log_sigmoid", Bind<OnFloats<LogSigmoid>>},
    {"mish", Bind<OnFloats<Mish>>},
    {"softsign", Bind<OnFloats<Softsign>>},

    {"erf", Bind<OnFloats<Erf>>},
    {"erfinv", Bind<ErfInv>},
    {"gamma", Bind<Tabulated<Gamma, std::tgamma>>},
    {"gammaln", Bind<GammaLn>},
    {"digamma", Bind<Psi>},
};

}  // namespace

std::span<const Translator> UnaryTranslators() { return kUnary; }

}  // namespace onnxferry::mxnet
