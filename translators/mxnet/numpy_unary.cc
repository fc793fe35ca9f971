// NumPy's functions of one tensor, element by element.

#include <algorithm>
#include <cmath>

#include "frontend/mxnet/attrs/numpy_math.h"
#include "onnx_emit/functions.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// MXNet 2.0 turns integers into floats first. 1.x keeps their dtype, as the classic operators do.
template <Value (*Formula)(Value)>
Value Real(Value x, const ReleaseAttrs& release) {
  if (!release.is_mxnet2 || IsFloat(x.dtype())) return Formula(x);
  return Formula(Cast(x, x.dtype() == kInt32 || x.dtype() == kInt64 ? kFloat32 : kFloat16));
}

// MXNet moves the point one place at a time, and rounds each time.
Value MovePoint(Value x, int64_t places) {
  for (int64_t i = 0; i < std::abs(places); ++i) x = places > 0 ? x * 10 : x / 10;
  return x;
}

Value Around(Value x, const AroundAttrs& attrs) {
  if (IsInteger(x.dtype()) && attrs.decimals > 0) return x;
  const int64_t places = std::clamp(attrs.decimals, -attrs.kMostDecimals, attrs.kMostDecimals);
  return MovePoint(OnFloats<Round>(MovePoint(RequireNumbers(x), places)), -places);
}

Value IsPositiveInf(Value x) { return IsFloat(x.dtype()) ? x == HUGE_VAL : IsInf(x); }
Value IsNegativeInf(Value x) { return IsFloat(x.dtype()) ? x == -HUGE_VAL : IsInf(x); }
Value IsFinite(Value x) { return !(IsInf(x) | IsNaN(x)); }

// Each replacement sees the result of the one before.
Value NanToNum(Value x, const NanToNumAttrs& attrs) {
  if (!IsFloat(x.dtype())) return x;
  x = Where(IsNaN(x), attrs.nan, x);
  x = Where(IsPositiveInf(x), attrs.posinf.value_or(Highest(x.dtype())), x);
  return Where(IsNegativeInf(x), attrs.neginf.value_or(Lowest(x.dtype())), x);
}

constexpr Translator kNumpyUnary[] = {
    {"_npi_negative", Bind<Negative>},
    {"_npi_absolute", Bind<Magnitude>},
    {"_npi_sign", Bind<SignOrZero>},
    {"_npi_reciprocal", Bind<Inverse>},
    {"_npi_square", Bind<Square>},
    {"_npx_relu", Bind<Rectify>},
    {"_npx_sigmoid", Bind<OnFloats<Sigmoid>>},

    {"_npi_floor", Bind<Real<OnFloats<Floor>>>},
    {"_npi_ceil", Bind<Real<OnFloats<Ceil>>>},
    {"_npi_trunc", Bind<Real<OnFloats<Trunc>>>},
    {"_npi_fix", Bind<Real<OnFloats<Trunc>>>},
    {"_npi_rint", Bind<Real<RoundHalfDown>>},
    {"_npi_cbrt", Bind<Real<CubeRoot>>},
    {"_npi_sqrt", Bind<Real<OnFloats<Sqrt>>>},
    {"_npi_exp", Bind<Real<Tabulated<Exp, std::exp>>>},
    {"_npi_expm1", Bind<Real<Tabulated<Expm1, std::expm1>>>},
    {"_npi_log", Bind<Real<OnFloats<Log>>>},
    {"_npi_log1p", Bind<Real<OnFloats<Log1p>>>},
    {"_npi_log2", Bind<Real<OnFloats<Log2>>>},
    {"_npi_log10", Bind<Real<OnFloats<Log10>>>},
    {"_npi_sin", Bind<Real<OnFloats<Sin>>>},
    {"_npi_cos", Bind<Real<OnFloats<Cos>>>},
    {"_npi_tan", Bind<Real<OnFloats<Tan>>>},
    {"_npi_arcsin", Bind<Real<OnFloats<Asin>>>},
    {"_npi_arccos", Bind<Real<OnFloats<Acos>>>},
    {"_npi_arctan", Bind<Real<OnFloats<Atan>>>},
    {"_npi_sinh", Bind<Real<Tabulated<Sinh, std::sinh>>>},
    {"_npi_cosh", Bind<Real<Tabulated<Cosh, std::cosh>>>},
    {"_npi_tanh", Bind<Real<Tabulated<Tanh, std::tanh>>>},
    {"_npi_arcsinh", Bind<Real<OnFloats<Asinh>>>},
    {"_npi_arccosh", Bind<Real<OnFloats<Acosh>>>},
    {"_npi_arctanh", Bind<Real<OnFloats<Atanh>>>},
    {"_npi_degrees", Bind<Real<Degrees>>},
    {"_npi_radians", Bind<Real<Radians>>},
    {"_npi_rad2deg", Bind<Degrees>},
    {"_npi_deg2rad", Bind<Radians>},

    {"_npi_around", Bind<Around>},
    {"_npi_nan_to_num", Bind<NanToNum>},
    {"_npi_isinf", Bind<IsInf>},
    {"_npi_isposinf", Bind<IsPositiveInf>},
    {"_npi_isneginf", Bind<IsNegativeInf>},
    {"_npi_isfinite", Bind<IsFinite>},
};

}  // namespace

std::span<const Translator> NumpyUnaryTranslators() { return kNumpyUnary; }

}  // namespace onnxferry::mxnet
