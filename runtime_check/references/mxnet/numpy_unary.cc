// NumPy's functions of one tensor, element by element.

#include <algorithm>
#include <cmath>

#include "frontend/mxnet/attrs/numpy_math.h"
#include "runtime_check/kernels/activation.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/elementwise.h"
#include "runtime_check/references/mxnet/common/formulas.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

template <Tensor (*Formula)(const Tensor&)>
Tensor Real(const Tensor& x, const ReleaseAttrs& release) {
  DType dtype = x.dtype();
  if (release.is_mxnet2 && !IsFloat(dtype)) {
    dtype = IsSignedInteger(dtype) && SizeOf(dtype) >= 4 ? kFloat32 : kFloat16;
  }
  return Formula(x.As(dtype));
}

Tensor Around(Tensor x, const AroundAttrs& attrs) {
  const bool has_decimals = attrs.decimals > 0;
  if (has_decimals && IsInteger(x.dtype())) return x;
  const int64_t steps =
      std::abs(std::clamp(attrs.decimals, -attrs.kMostDecimals, attrs.kMostDecimals));
  const Tensor ten = Tensor::Full(x.dtype(), {}, 10);
  auto repeat = [&](BinaryFormula scale) {
    for (int64_t step = 0; step < steps; ++step) x = scale(x, ten);
  };
  repeat(has_decimals ? kernels::Multiply : kernels::Divide);
  x = CMath<std::nearbyint, std::nearbyint>(x);
  repeat(has_decimals ? kernels::Divide : kernels::Multiply);
  return x;
}

Tensor NanToNum(const Tensor& x, const NanToNumAttrs& attrs) {
  if (!IsFloat(x.dtype())) return x;
  auto rounded = [&](double v) { return Tensor::Full(x.dtype(), {}, v).Item<double>(); };
  const double nan = rounded(attrs.nan);
  const double high = rounded(attrs.posinf.value_or(Highest(x.dtype())));
  const double low = rounded(attrs.neginf.value_or(Lowest(x.dtype())));
  return kernels::MapIn<double>(x, [=](double v) {
    if (std::isnan(v)) v = nan;
    if (v == HUGE_VAL) v = high;
    return v == -HUGE_VAL ? low : v;
  });
}

Tensor IsInf(const Tensor& x) {
  return kernels::MapIn<double>(x, [](double v) { return std::isinf(v); });
}

Tensor IsPositiveInf(const Tensor& x) {
  return kernels::MapIn<double>(x, [](double v) { return v == HUGE_VAL; });
}

Tensor IsNegativeInf(const Tensor& x) {
  return kernels::MapIn<double>(x, [](double v) { return v == -HUGE_VAL; });
}

Tensor IsFinite(const Tensor& x) {
  return kernels::MapIn<double>(x, [](double v) { return std::isfinite(v); });
}

constexpr Reference kNumpyUnary[] = {
    {"_npi_negative", Bind<Negative>, kExact},
    {"_npi_absolute", Bind<Magnitude>, kExact},
    {"_npi_sign", Bind<SignOrZero>, kDiscrete},
    {"_npi_reciprocal", Bind<Inverse>, kRounded},
    {"_npi_square", Bind<Square>, kRounded},
    {"_npx_relu", Bind<kernels::Relu>, kExact},
    {"_npx_sigmoid", Bind<kernels::Sigmoid>, kRounded},

    {"_npi_floor", Bind<Real<CMath<std::floor, std::floor>>>, kDiscrete},
    {"_npi_ceil", Bind<Real<CMath<std::ceil, std::ceil>>>, kDiscrete},
    {"_npi_trunc", Bind<Real<CMath<std::trunc, std::trunc>>>, kDiscrete},
    {"_npi_fix", Bind<Real<CMath<std::trunc, std::trunc>>>, kDiscrete},
    {"_npi_rint", Bind<Real<RoundHalfDown>>, kDiscrete},
    {"_npi_cbrt", Bind<Real<CMath<std::cbrt, std::cbrt>>>, kRounded},
    {"_npi_sqrt", Bind<Real<CMath<std::sqrt, std::sqrt>>>, kRounded},
    {"_npi_exp", Bind<Real<kernels::Exp>>, kRounded},
    {"_npi_expm1", Bind<Real<CMath<std::expm1, std::expm1>>>, kRounded},
    {"_npi_log", Bind<Real<CMath<std::log, std::log>>>, kRounded},
    {"_npi_log1p", Bind<Real<CMath<std::log1p, std::log1p>>>, kRounded},
    {"_npi_log2", Bind<Real<CMath<std::log2, std::log2>>>, kRounded},
    {"_npi_log10", Bind<Real<CMath<std::log10, std::log10>>>, kRounded},
    {"_npi_sin", Bind<Real<CMath<std::sin, std::sin>>>, kRounded},
    {"_npi_cos", Bind<Real<CMath<std::cos, std::cos>>>, kRounded},
    {"_npi_tan", Bind<Real<CMath<std::tan, std::tan>>>, kRounded},
    {"_npi_arcsin", Bind<Real<CMath<std::asin, std::asin>>>, kRounded},
    {"_npi_arccos", Bind<Real<CMath<std::acos, std::acos>>>, kRounded},
    {"_npi_arctan", Bind<Real<CMath<std::atan, std::atan>>>, kRounded},
    {"_npi_sinh", Bind<Real<CMath<std::sinh, std::sinh>>>, kRounded},
    {"_npi_cosh", Bind<Real<CMath<std::cosh, std::cosh>>>, kRounded},
    {"_npi_tanh", Bind<Real<kernels::Tanh>>, kRounded},
    {"_npi_arcsinh", Bind<Real<CMath<std::asinh, std::asinh>>>, kRounded},
    {"_npi_arccosh", Bind<Real<CMath<std::acosh, std::acosh>>>, kRounded},
    {"_npi_arctanh", Bind<Real<CMath<std::atanh, std::atanh>>>, kRounded},
    {"_npi_degrees", Bind<Real<Degrees>>, kRounded},
    {"_npi_radians", Bind<Real<Radians>>, kRounded},
    {"_npi_rad2deg", Bind<Degrees>, kRounded},
    {"_npi_deg2rad", Bind<Radians>, kRounded},

    {"_npi_around", Bind<Around>, kDiscrete},
    {"_npi_nan_to_num", Bind<NanToNum>, kExact},
    {"_npi_isinf", Bind<IsInf>, kExact},
    {"_npi_isposinf", Bind<IsPositiveInf>, kExact},
    {"_npi_isneginf", Bind<IsNegativeInf>, kExact},
    {"_npi_isfinite", Bind<IsFinite>, kExact},
};

}  // namespace

std::span<const Reference> NumpyUnaryReferences() { return kNumpyUnary; }

}  // namespace onnxferry::mxnet
