// NumPy's comparisons, logic, operations on bits and divisors, and where.

#include <functional>
#include <numeric>

#include "frontend/mxnet/attrs/numpy_math.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/elementwise.h"
#include "runtime_check/references/mxnet/common/formulas.h"
#include "runtime_check/references/mxnet/common/promotion.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

template <BinaryFormula Test>
Tensor Compare(const Tensor& a, const Tensor& b, const ReleaseAttrs& release) {
  const bool is_same_in_double = a.dtype() == b.dtype() && SizeOf(a.dtype()) < 8;
  return release.is_mxnet2 && !is_same_in_double ? Test(a.As(kFloat64), b.As(kFloat64))
                                                 : Test(a, b);
}

template <BinaryFormula Test>
Tensor CompareWithScalar(const Tensor& x, const ScalarAttrs& attrs, const ReleaseAttrs& release) {
  const DType dtype = IsInteger(x.dtype()) && !attrs.is_int ? kFloat64 : x.dtype();
  return Compare<Test>(x.As(dtype), Tensor::Scalar(attrs.scalar).As(dtype), release);
}

template <BinaryFormula Formula>
Tensor WithWholeScalar(const Tensor& x, const ScalarAttrs& attrs) {
  return Formula(x, Tensor::Scalar(attrs.scalar).As(x.dtype()));
}

template <typename Operation>
Tensor Bitwise(const Tensor& a, const Tensor& b) {
  return kernels::ZipIntegers(a, b, Operation());
}

Tensor Invert(const Tensor& x) {
  return x.dtype() == kBool ? LogicalNot(x) : kernels::MapIntegers(x, std::bit_not());
}

Tensor ShiftLeft(const Tensor& a, const Tensor& b) {
  return kernels::ZipIntegers(a, b, [width = 8 * SizeOf(a.dtype())](uint64_t bits, uint64_t count) {
    return count < width ? bits << count : 0;
  });
}

Tensor ShiftRight(const Tensor& a, const Tensor& b) {
  return kernels::ZipIntegers(a, b, [width = 8 * SizeOf(a.dtype())](auto bits, uint64_t count) {
    return count < width ? bits >> count : bits >> 63 >> 1;
  });
}

template <typename T>
uint64_t Unsigned(T v) {
  return v > 0 ? v : -static_cast<uint64_t>(v);
}

Tensor Gcd(const Tensor& a, const Tensor& b) {
  return kernels::ZipIntegers(a, b,
                              [](auto u, auto v) { return std::gcd(Unsigned(u), Unsigned(v)); });
}

Tensor Lcm(const Tensor& a, const Tensor& b) {
  return kernels::ZipIntegers(a, b, [](auto u, auto v) {
    return u == 0 ? 0 : Unsigned(u) / std::gcd(Unsigned(u), Unsigned(v)) * Unsigned(v);
  });
}

Tensor Choose(const Tensor& condition, const Tensor& x, const Tensor& y) {
  return kernels::Where(condition, x, y);
}

Tensor ScalarOrTensor(const Tensor& condition, const Tensor& y, const WhereScalarAttrs& attrs) {
  return Choose(condition, Tensor::Scalar(attrs.scalar).As(y.dtype()), y);
}

Tensor TensorOrScalar(const Tensor& condition, const Tensor& x, const WhereScalarAttrs& attrs) {
  return Choose(condition, x, Tensor::Scalar(attrs.scalar).As(x.dtype()));
}

Tensor ScalarOrScalar(const Tensor& condition, const WhereScalarsAttrs& attrs) {
  return Choose(condition, Tensor::Scalar(attrs.x), Tensor::Scalar(attrs.y)).As(kFloat32);
}

constexpr Reference kNumpyLogic[] = {
    {"_npi_equal", Bind<Compare<kernels::Equal>>, kDiscrete},
    {"_npi_not_equal", Bind<Compare<NotEqual>>, kDiscrete},
    {"_npi_less", Bind<Compare<IsLess>>, kDiscrete},
    {"_npi_less_equal", Bind<Compare<IsLessOrEqual>>, kDiscrete},
    {"_npi_greater", Bind<Compare<Swapped<IsLess>>>, kDiscrete},
    {"_npi_greater_equal", Bind<Compare<Swapped<IsLessOrEqual>>>, kDiscrete},
    {"_npi_logical_and", Bind<LogicalAnd>, kDiscrete},
    {"_npi_logical_or", Bind<LogicalOr>, kDiscrete},
    {"_npi_logical_xor", Bind<LogicalXor>, kDiscrete},
    {"_npi_logical_not", Bind<LogicalNot>, kDiscrete},

    {"_npi_equal_scalar", Bind<CompareWithScalar<kernels::Equal>>, kDiscrete},
    {"_npi_not_equal_scalar", Bind<CompareWithScalar<NotEqual>>, kDiscrete},
    {"_npi_less_scalar", Bind<CompareWithScalar<IsLess>>, kDiscrete},
    {"_npi_less_equal_scalar", Bind<CompareWithScalar<IsLessOrEqual>>, kDiscrete},
    {"_npi_greater_scalar", Bind<CompareWithScalar<Swapped<IsLess>>>, kDiscrete},
    {"_npi_greater_equal_scalar", Bind<CompareWithScalar<Swapped<IsLessOrEqual>>>, kDiscrete},
    {"_npi_logical_and_scalar", Bind<CompareWithScalar<LogicalAnd>>, kDiscrete},
    {"_npi_logical_or_scalar", Bind<CompareWithScalar<LogicalOr>>, kDiscrete},
    {"_npi_logical_xor_scalar", Bind<CompareWithScalar<LogicalXor>>, kDiscrete},

    {"_npi_bitwise_and", Bind<Promoting<Bitwise<std::bit_and<>>>>, kExact},
    {"_npi_bitwise_or", Bind<Promoting<Bitwise<std::bit_or<>>>>, kExact},
    {"_npi_bitwise_xor", Bind<Promoting<Bitwise<std::bit_xor<>>>>, kExact},
    {"_npi_bitwise_left_shift", Bind<Promoting<ShiftLeft>>, kExact},
    {"_npi_bitwise_right_shift", Bind<Promoting<ShiftRight>>, kExact},
    {"_npi_gcd", Bind<Promoting<Gcd>>, kExact},
    {"_npi_lcm", Bind<Promoting<Lcm>>, kExact},
    {"_npi_bitwise_not", Bind<Invert>, kExact},

    {"_npi_bitwise_and_scalar", Bind<WithWholeScalar<Bitwise<std::bit_and<>>>>, kExact},
    {"_npi_bitwise_or_scalar", Bind<WithWholeScalar<Bitwise<std::bit_or<>>>>, kExact},
    {"_npi_bitwise_xor_scalar", Bind<WithWholeScalar<Bitwise<std::bit_xor<>>>>, kExact},
    {"_npi_bitwise_left_shift_scalar", Bind<WithWholeScalar<ShiftLeft>>, kExact},
    {"_npi_bitwise_right_shift_scalar", Bind<WithWholeScalar<ShiftRight>>, kExact},
    {"_npi_gcd_scalar", Bind<WithWholeScalar<Gcd>>, kExact},
    {"_npi_lcm_scalar", Bind<WithWholeScalar<Lcm>>, kExact},
    {"_npi_rbitwise_left_shift_scalar", Bind<WithWholeScalar<Swapped<ShiftLeft>>>, kExact},
    {"_npi_rbitwise_right_shift_scalar", Bind<WithWholeScalar<Swapped<ShiftRight>>>, kExact},

    {"_npi_where", Bind<Choose>, kDiscrete},
    {"_npi_where_lscalar", Bind<ScalarOrTensor>, kDiscrete},
    {"_npi_where_rscalar", Bind<TensorOrScalar>, kDiscrete},
    {"_npi_where_scalar2", Bind<ScalarOrScalar>, kDiscrete},
};

}  // namespace

std::span<const Reference> NumpyLogicReferences() { return kNumpyLogic; }

}  // namespace onnxferry::mxnet
