// NumPy's arithmetic on two tensors, or on a tensor and a scalar.

#include <cfloat>

#include "frontend/mxnet/attrs/numpy_math.h"
#include "onnx_emit/functions.h"
#include "onnx_emit/layers.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/mxnet/common/promotion.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value AsReal(Value x) { return IsFloat(x.dtype()) ? x : Cast(x, kFloat32); }

Value TrueDivide(Value a, Value b) {
  if (IsFloat(a.dtype()) || IsFloat(b.dtype())) return Promoting<Div>(a, b);
  return AsReal(a) / AsReal(b);
}
Value DivideByScalar(Value x, const ScalarAttrs& attrs) { return AsReal(x) / attrs.scalar; }
Value DivideScalar(Value x, const ScalarAttrs& attrs) { return attrs.scalar / AsReal(x); }

// MXNet 2.0 flushes a subnormal quotient to zero, which decides between 0 and -1.
Value FloorDivide(Value a, Value b) {
  if (!IsFloat(a.dtype())) return Cast(Floor(Cast(a, kFloat64) / Cast(b, kFloat64)), a.dtype());
  const Value quotient = WidenHalf(Cast(WidenHalf(a) / WidenHalf(b), a.dtype()));
  const double least = a.dtype() == kFloat64 ? DBL_MIN : FLT_MIN;
  return Cast(Where(Abs(quotient) < least, 0, Floor(quotient)), a.dtype());
}

Value TruncatedMod(Value a, Value b) {
  const Value divisor = IntegersAs(kFloat64, b);
  return Cast(Where(divisor == 0, 0, Fmod(IntegersAs(kFloat64, a), divisor)), a.dtype());
}

// A float beside another type goes to the float64 function, with neither operand rounded first.
Value MixedPower(Value a, Value b) {
  const DType dtype = PromotedType(a.dtype(), b.dtype());
  if (a.dtype() == b.dtype() || !IsFloat(dtype)) return Promoting<Power>(a, b);
  return Cast(Pow(Cast(a, kFloat64), Cast(b, kFloat64)), dtype);
}

Value LargerNumber(Value a, Value b) { return Where((a > b) | IsNaN(b), a, b); }
Value SmallerNumber(Value a, Value b) { return Where((a < b) | IsNaN(b), a, b); }

// Both zeros count as positive, and a NaN flips the sign.
Value CopySign(Value a, Value b) {
  return Where(((a >= 0) & (b >= 0)) | ((a < 0) & (b < 0)), a, -a);
}

Value Ldexp(Value a, Value b) {
  if (a.dtype() == kFloat32) return a * Pow(2, b);
  return Cast(Cast(AsReal(a), kFloat64) * Pow(2, Cast(b, kFloat64)), a.dtype());
}

Value Angle(Value y, Value x) {
  return Cast(Atan2(WidenHalf(AsReal(y)), WidenHalf(AsReal(x))), y.dtype());
}

// Written as MXNet writes it, so that it overflows where MXNet does.
Value LogAddExp(Value a, Value b) {
  if (!IsFloat(a.dtype())) RefuseLastDigit(a);
  return Cast(Log(Exp(WidenHalf(a)) + Exp(WidenHalf(b))), a.dtype());
}

constexpr Translator kNumpyArithmetic[] = {
    {"_npi_add", Bind<Promoting<Add>>},
    {"_npi_subtract", Bind<Promoting<Sub>>},
    {"_npi_multiply", Bind<Promoting<Mul>>},
    {"_npi_floor_divide", Bind<Promoting<FloorDivide>>},
    {"_npi_mod", Bind<Promoting<FlooredMod>>},
    {"_npi_fmod", Bind<Promoting<TruncatedMod>>},
    {"_npi_power", Bind<MixedPower>},
    {"_npi_fmax", Bind<Promoting<LargerNumber>>},
    {"_npi_fmin", Bind<Promoting<SmallerNumber>>},
    {"_npi_copysign", Bind<Promoting<CopySign>>},
    {"_npi_ldexp", Bind<Promoting<Ldexp>>},
    {"_npi_arctan2", Bind<Promoting<Angle>>},
    {"_npi_logaddexp", Bind<Promoting<LogAddExp>>},
    {"_npi_hypot", Bind<Promoting<Hypotenuse>>},
    {"_npi_true_divide", Bind<TrueDivide>},

    {"_npi_add_scalar", Bind<ScalarOnRight<Add>>},
    {"_npi_subtract_scalar", Bind<ScalarOnRight<Sub>>},
    {"_npi_multiply_scalar", Bind<ScalarOnRight<Mul>>},
    {"_npi_floor_divide_scalar", Bind<ScalarOnRight<FloorDivide>>},
    {"_npi_mod_scalar", Bind<ScalarOnRight<FlooredMod>>},
    {"_npi_fmod_scalar", Bind<ScalarOnRight<TruncatedMod>>},
    {"_npi_power_scalar", Bind<ScalarOnRight<Power>>},
    {"_npi_fmax_scalar", Bind<ScalarOnRight<LargerNumber>>},
    {"_npi_fmin_scalar", Bind<ScalarOnRight<SmallerNumber>>},
    {"_npi_copysign_scalar", Bind<ScalarOnRight<CopySign>>},
    {"_npi_ldexp_scalar", Bind<ScalarOnRight<Ldexp>>},
    {"_npi_arctan2_scalar", Bind<ScalarOnRight<Angle>>},
    {"_npi_logaddexp_scalar", Bind<ScalarOnRight<LogAddExp>>},
    {"_npi_true_divide_scalar", Bind<DivideByScalar>},

    {"_npi_rsubtract_scalar", Bind<ScalarOnLeft<Sub>>},
    {"_npi_rfloor_divide_scalar", Bind<ScalarOnLeft<FloorDivide>>},
    {"_npi_rmod_scalar", Bind<ScalarOnLeft<FlooredMod>>},
    {"_npi_rfmod_scalar", Bind<ScalarOnLeft<TruncatedMod>>},
    {"_npi_rpower_scalar", Bind<ScalarOnLeft<Power>>},
    {"_npi_rcopysign_scalar", Bind<ScalarOnLeft<CopySign>>},
    {"_npi_rldexp_scalar", Bind<ScalarOnLeft<Ldexp>>},
    {"_npi_rarctan2_scalar", Bind<ScalarOnLeft<Angle>>},
    {"_npi_rtrue_divide_scalar", Bind<DivideScalar>},
};

}  // namespace

std::span<const Translator> NumpyArithmeticTranslators() { return kNumpyArithmetic; }

}  // namespace onnxferry::mxnet
