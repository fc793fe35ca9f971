// NumPy's comparisons, logic, operations on bits and divisors, and where.

#include "frontend/mxnet/attrs/numpy_math.h"
#include "onnx_emit/functions/integers.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/mxnet/common/promotion.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// MXNet 2.0 compares in float64, which shows between two types, and beyond 2^53.
template <auto Test>
Value Compare(Value a, Value b, const ReleaseAttrs& release) {
  DType lane = a.dtype() == kBool ? kInt32 : a.dtype();
  if (a.dtype() != b.dtype() || (release.is_mxnet2 && SizeOf(lane) == 8)) lane = kFloat64;
  return Test(Cast(a, lane), Cast(b, lane));
}

// Unlike in arithmetic, a boolean tensor makes the scalar a boolean.
template <auto Test>
Value CompareWithScalar(Value x, const ScalarAttrs& attrs, const ReleaseAttrs& release) {
  if (x.dtype() != kBool) x = PromotedForScalar(x, attrs);
  return Compare<Test>(x, x.builder().Scalar(x.dtype(), attrs.scalar), release);
}

Value RequireWhole(Value x) {
  Require(!IsFloat(x.dtype()), "expected integers, but found ", ToString(x.dtype()));
  return x;
}

template <auto Formula>
Value OnIntegers(Value a, Value b) {
  const DType dtype = PromotedType(RequireWhole(a).dtype(), RequireWhole(b).dtype());
  return Formula(Cast(a, dtype), Cast(b, dtype));
}

template <auto Formula>
Value WithWholeScalar(Value x, const ScalarAttrs& attrs) {
  return OnIntegers<Formula>(x, x.builder().Scalar(x.dtype(), attrs.scalar));
}

Value Invert(Value x) { return BitwiseNot(RequireWhole(x)); }

Value Choose(Value condition, Value x, Value y) {
  RequireSameDType(x, y);
  return Where(Cast(condition, kBool), x, y);
}

Value ScalarOrTensor(Value condition, Value y, const WhereScalarAttrs& attrs) {
  return Choose(condition, y.builder().Scalar(y.dtype(), attrs.scalar), y);
}

Value TensorOrScalar(Value condition, Value x, const WhereScalarAttrs& attrs) {
  return Choose(condition, x, x.builder().Scalar(x.dtype(), attrs.scalar));
}

Value ScalarOrScalar(Value condition, const WhereScalarsAttrs& attrs) {
  return TensorOrScalar(condition, condition.builder().Scalar(kFloat32, attrs.x), {attrs.y});
}

constexpr Translator kNumpyLogic[] = {
    {"_npi_equal", Bind<Compare<Equal>>},
    {"_npi_not_equal", Bind<Compare<NotEqual>>},
    {"_npi_less", Bind<Compare<Less>>},
    {"_npi_less_equal", Bind<Compare<LessOrEqual>>},
    {"_npi_greater", Bind<Compare<Swapped<Less>>>},
    {"_npi_greater_equal", Bind<Compare<Swapped<LessOrEqual>>>},
    {"_npi_logical_and", Bind<LogicalAnd>},
    {"_npi_logical_or", Bind<LogicalOr>},
    {"_npi_logical_xor", Bind<LogicalXor>},
    {"_npi_logical_not", Bind<LogicalNot>},

    {"_npi_equal_scalar", Bind<CompareWithScalar<Equal>>},
    {"_npi_not_equal_scalar", Bind<CompareWithScalar<NotEqual>>},
    {"_npi_less_scalar", Bind<CompareWithScalar<Less>>},
    {"_npi_less_equal_scalar", Bind<CompareWithScalar<LessOrEqual>>},
    {"_npi_greater_scalar", Bind<CompareWithScalar<Swapped<Less>>>},
    {"_npi_greater_equal_scalar", Bind<CompareWithScalar<Swapped<LessOrEqual>>>},
    {"_npi_logical_and_scalar", Bind<CompareWithScalar<LogicalAnd>>},
    {"_npi_logical_or_scalar", Bind<CompareWithScalar<LogicalOr>>},
    {"_npi_logical_xor_scalar", Bind<CompareWithScalar<LogicalXor>>},

    {"_npi_bitwise_and", Bind<OnIntegers<BitwiseAnd>>},
    {"_npi_bitwise_or", Bind<OnIntegers<BitwiseOr>>},
    {"_npi_bitwise_xor", Bind<OnIntegers<BitwiseXor>>},
    {"_npi_bitwise_left_shift", Bind<OnIntegers<ShiftLeft>>},
    {"_npi_bitwise_right_shift", Bind<OnIntegers<ShiftRight>>},
    {"_npi_gcd", Bind<OnIntegers<GreatestCommonDivisor>>},
    {"_npi_lcm", Bind<OnIntegers<LeastCommonMultiple>>},
    {"_npi_bitwise_not", Bind<Invert>},

    {"_npi_bitwise_and_scalar", Bind<WithWholeScalar<BitwiseAnd>>},
    {"_npi_bitwise_or_scalar", Bind<WithWholeScalar<BitwiseOr>>},
    {"_npi_bitwise_xor_scalar", Bind<WithWholeScalar<BitwiseXor>>},
    {"_npi_bitwise_left_shift_scalar", Bind<WithWholeScalar<ShiftLeft>>},
    {"_npi_bitwise_right_shift_scalar", Bind<WithWholeScalar<ShiftRight>>},
    {"_npi_gcd_scalar", Bind<WithWholeScalar<GreatestCommonDivisor>>},
    {"_npi_lcm_scalar", Bind<WithWholeScalar<LeastCommonMultiple>>},
    {"_npi_rbitwise_left_shift_scalar", Bind<WithWholeScalar<Swapped<ShiftLeft>>>},
    {"_npi_rbitwise_right_shift_scalar", Bind<WithWholeScalar<Swapped<ShiftRight>>>},

    {"_npi_where", Bind<Choose>},
    {"_npi_where_lscalar", Bind<ScalarOrTensor>},
    {"_npi_where_rscalar", Bind<TensorOrScalar>},
    {"_npi_where_scalar2", Bind<ScalarOrScalar>},
};

}  // namespace

std::span<const Translator> NumpyLogicTranslators() { return kNumpyLogic; }

}  // namespace onnxferry::mxnet
