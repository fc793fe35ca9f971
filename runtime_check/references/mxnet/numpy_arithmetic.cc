// NumPy's arithmetic on two tensors, or on a tensor and a scalar.

#include <cmath>

#include "frontend/mxnet/attrs/numpy_math.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/elementwise.h"
#include "runtime_check/references/mxnet/common/formulas.h"
#include "runtime_check/references/mxnet/common/promotion.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;
using kernels::Add, kernels::Subtract, kernels::Multiply, kernels::Divide;

Tensor TrueDivide(const Tensor& a, const Tensor& b) {
  const bool has_float = IsFloat(a.dtype()) || IsFloat(b.dtype());
  const DType dtype = has_float ? TypePromotion(a.dtype(), b.dtype()) : kFloat32;
  return Divide(a.As(dtype), b.As(dtype));
}

Tensor RealScalar(const Tensor& beside, const ScalarAttrs& attrs) {
  return Tensor::Full(IsFloat(beside.dtype()) ? beside.dtype() : kFloat32, {}, attrs.scalar);
}
Tensor DivideByScalar(const Tensor& x, const ScalarAttrs& attrs) {
  return TrueDivide(x, RealScalar(x, attrs));
}
Tensor DivideScalar(const Tensor& x, const ScalarAttrs& attrs) {
  return TrueDivide(RealScalar(x, attrs), x);
}

Tensor FloorDivide(const Tensor& a, const Tensor& b) {
  const DType lane = IsFloat(a.dtype()) ? a.dtype() : kFloat64;
  // MXNet 2.0 has the processor flush subnormal results to zero.
  auto floor = [](auto v) { return std::fpclassify(v) == FP_SUBNORMAL ? 0 : std::floor(v); };
  return kernels::MapFloats(Divide(a.As(lane), b.As(lane)), floor).As(a.dtype());
}

Tensor TruncatedMod(const Tensor& a, const Tensor& b) {
  return kernels::ZipIn<double>(a, b,
                                [](double u, double v) { return v == 0 ? 0 : std::fmod(u, v); });
}

Tensor MixedPower(const Tensor& a, const Tensor& b) {
  const DType dtype = TypePromotion(a.dtype(), b.dtype());
  const DType lane = IsFloat(dtype) && a.dtype() != b.dtype() ? kFloat64 : dtype;
  return Power(a.As(lane), b.As(lane)).As(dtype);
}

Tensor LargerNumber(const Tensor& a, const Tensor& b) {
  return kernels::Zip(a, b, [](auto u, auto v) { return std::isnan(v) || u > v ? u : v; });
}

Tensor SmallerNumber(const Tensor& a, const Tensor& b) {
  return kernels::Zip(a, b, [](auto u, auto v) { return std::isnan(v) || u < v ? u : v; });
}

Tensor CopySign(const Tensor& a, const Tensor& b) {
  return kernels::Zip(a, b, []<typename T>(T u, T v) {
    constexpr T kZero = 0;
    return (u >= kZero && v >= kZero) || (u < kZero && v < kZero) ? u : -u;
  });
}

Tensor Ldexp(const Tensor& a, const Tensor& b) {
  if (a.dtype() == kFloat32) {
    return kernels::ZipIn<float>(a, b, [](float u, float v) { return u * std::exp2(v); });
  }
  return kernels::ZipIn<double>(a, b, [is_double = a.dtype() == kFloat64](double u, double v) {
    return (is_double ? u : static_cast<float>(u)) * std::exp2(v);
  });
}

Tensor Angle(const Tensor& y, const Tensor& x) {
  return ZipInSingle(y, x, [](auto u, auto v) { return std::atan2(u, v); });
}

Tensor LogAddExp(const Tensor& a, const Tensor& b) {
  return kernels::ZipFloats(a, b,
                            [](auto u, auto v) { return std::log(std::exp(u) + std::exp(v)); });
}

constexpr Reference kNumpyArithmetic[] = {
    {"_npi_add", Bind<Promoting<Add>>, kRounded},
    {"_npi_subtract", Bind<Promoting<Subtract>>, kRounded},
    {"_npi_multiply", Bind<Promoting<Multiply>>, kRounded},
    {"_npi_floor_divide", Bind<Promoting<FloorDivide>>, kDiscrete},
    {"_npi_mod", Bind<Promoting<FlooredMod>>, kDiscrete},
    {"_npi_fmod", Bind<Promoting<TruncatedMod>>, kDiscrete},
    {"_npi_power", Bind<MixedPower>, kRounded},
    {"_npi_fmax", Bind<Promoting<LargerNumber>>, kExact},
    {"_npi_fmin", Bind<Promoting<SmallerNumber>>, kExact},
    {"_npi_copysign", Bind<Promoting<CopySign>>, kDiscrete},
    {"_npi_ldexp", Bind<Promoting<Ldexp>>, kRounded},
    {"_npi_arctan2", Bind<Promoting<Angle>>, kRounded},
    {"_npi_logaddexp", Bind<Promoting<LogAddExp>>, kRounded},
    {"_npi_hypot", Bind<Promoting<Hypotenuse>>, kRounded},
    {"_npi_true_divide", Bind<TrueDivide>, kRounded},

    {"_npi_add_scalar", Bind<ScalarOnRight<Add>>, kRounded},
    {"_npi_subtract_scalar", Bind<ScalarOnRight<Subtract>>, kRounded},
    {"_npi_multiply_scalar", Bind<ScalarOnRight<Multiply>>, kRounded},
    {"_npi_floor_divide_scalar", Bind<ScalarOnRight<FloorDivide>>, kDiscrete},
    {"_npi_mod_scalar", Bind<ScalarOnRight<FlooredMod>>, kDiscrete},
    {"_npi_fmod_scalar", Bind<ScalarOnRight<TruncatedMod>>, kDiscrete},
    {"_npi_power_scalar", Bind<ScalarOnRight<Power>>, kRounded},
    {"_npi_fmax_scalar", Bind<ScalarOnRight<LargerNumber>>, kExact},
    {"_npi_fmin_scalar", Bind<ScalarOnRight<SmallerNumber>>, kExact},
    {"_npi_copysign_scalar", Bind<ScalarOnRight<CopySign>>, kDiscrete},
    {"_npi_ldexp_scalar", Bind<ScalarOnRight<Ldexp>>, kRounded},
    {"_npi_arctan2_scalar", Bind<ScalarOnRight<Angle>>, kRounded},
    {"_npi_logaddexp_scalar", Bind<ScalarOnRight<LogAddExp>>, kRounded},
    {"_npi_true_divide_scalar", Bind<DivideByScalar>, kRounded},

    {"_npi_rsubtract_scalar", Bind<ScalarOnLeft<Subtract>>, kRounded},
    {"_npi_rfloor_divide_scalar", Bind<ScalarOnLeft<FloorDivide>>, kDiscrete},
    {"_npi_rmod_scalar", Bind<ScalarOnLeft<FlooredMod>>, kDiscrete},
    {"_npi_rfmod_scalar", Bind<ScalarOnLeft<TruncatedMod>>, kDiscrete},
    {"_npi_rpower_scalar", Bind<ScalarOnLeft<Power>>, kRounded},
    {"_npi_rcopysign_scalar", Bind<ScalarOnLeft<CopySign>>, kDiscrete},
    {"_npi_rldexp_scalar", Bind<ScalarOnLeft<Ldexp>>, kRounded},
    {"_npi_rarctan2_scalar", Bind<ScalarOnLeft<Angle>>, kRounded},
    {"_npi_rtrue_divide_scalar", Bind<DivideScalar>, kRounded},
};

}  // namespace

std::span<const Reference> NumpyArithmeticReferences() { return kNumpyArithmetic; }

}  // namespace onnxferry::mxnet
