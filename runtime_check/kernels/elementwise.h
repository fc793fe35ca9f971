#pragma once

// Applies a formula to each element:
//
//   Map(x, [](auto v) { return v * v; })
//   Zip(a, b, [](auto u, auto v) { return u < v; })
//
// The formula gets values of the operands' lane: float, double, int64_t or uint64_t. The result has
// the operands' dtype, or is boolean if the formula gives a bool. Two operands must have one dtype,
// and broadcast. The ...Floats forms compute integers in double, and the ...Integers forms reject
// floats, so their formulas need only compile for two lanes. Formulas run on several threads.

#include <cmath>
#include <type_traits>

#include "absl/functional/function_ref.h"
#include "core/tensor.h"
#include "runtime_check/kernels/lanes.h"

namespace onnxferry::kernels {
namespace internal {

using BlockFormula = absl::FunctionRef<void(const void* const* operands, void* out, int64_t count)>;

// `b` may be null. The formula reads `lane`, and writes `lane` or, if it `tests`, bool.
Tensor Apply(const Tensor& a, const Tensor* b, DType lane, bool tests, BlockFormula formula);

template <typename T, typename Result>
using Stored = std::conditional_t<std::is_same_v<Result, bool>, bool, T>;

}  // namespace internal

// The forms for one lane T, whatever the dtype.
template <typename T, typename Formula>
Tensor MapIn(const Tensor& x, const Formula& formula) {
  using Out = internal::Stored<T, std::invoke_result_t<Formula, T>>;
  auto loop = [&](const void* const* operands, void* out, int64_t count) {
    const Formula local = formula;  // Lets the compiler see that no store changes the captures.
    const T* u = static_cast<const T*>(operands[0]);
    for (int64_t i = 0; i < count; ++i) static_cast<Out*>(out)[i] = local(u[i]);
  };
  return internal::Apply(x, nullptr, DTypeOf<T>(), std::is_same_v<Out, bool>, loop);
}

template <typename T, typename Formula>
Tensor ZipIn(const Tensor& a, const Tensor& b, const Formula& formula) {
  using Out = internal::Stored<T, std::invoke_result_t<Formula, T, T>>;
  auto loop = [&](const void* const* operands, void* out, int64_t count) {
    const Formula local = formula;
    const T* u = static_cast<const T*>(operands[0]);
    const T* v = static_cast<const T*>(operands[1]);
    for (int64_t i = 0; i < count; ++i) static_cast<Out*>(out)[i] = local(u[i], v[i]);
  };
  return internal::Apply(a, &b, DTypeOf<T>(), std::is_same_v<Out, bool>, loop);
}

template <typename Formula>
Tensor Map(const Tensor& x, const Formula& formula) {
  return WithLane(x.dtype(), [&]<typename T>(T) { return MapIn<T>(x, formula); });
}
template <typename Formula>
Tensor MapFloats(const Tensor& x, const Formula& formula) {
  return WithFloatLane(x.dtype(), [&]<typename T>(T) { return MapIn<T>(x, formula); });
}
template <typename Formula>
Tensor MapIntegers(const Tensor& x, const Formula& formula) {
  return WithIntegerLane(x.dtype(), [&]<typename T>(T) { return MapIn<T>(x, formula); });
}

template <typename Formula>
Tensor Zip(const Tensor& a, const Tensor& b, const Formula& formula) {
  return WithLane(a.dtype(), [&]<typename T>(T) { return ZipIn<T>(a, b, formula); });
}
template <typename Formula>
Tensor ZipFloats(const Tensor& a, const Tensor& b, const Formula& formula) {
  return WithFloatLane(a.dtype(), [&]<typename T>(T) { return ZipIn<T>(a, b, formula); });
}
template <typename Formula>
Tensor ZipIntegers(const Tensor& a, const Tensor& b, const Formula& formula) {
  return WithIntegerLane(a.dtype(), [&]<typename T>(T) { return ZipIn<T>(a, b, formula); });
}

// The commonest formulas, compiled once.
Tensor Add(const Tensor& a, const Tensor& b);
Tensor Subtract(const Tensor& a, const Tensor& b);
Tensor Multiply(const Tensor& a, const Tensor& b);
// Integers truncate. Rejects an integer division by zero.
Tensor Divide(const Tensor& a, const Tensor& b);
// A NaN on either side wins.
Tensor Maximum(const Tensor& a, const Tensor& b);
Tensor Minimum(const Tensor& a, const Tensor& b);
// Compares strings too.
Tensor Equal(const Tensor& a, const Tensor& b);

// Takes `a` where the condition is not zero, and `b` elsewhere. All three broadcast.
Tensor Where(const Tensor& condition, const Tensor& a, const Tensor& b);

// Rejects integer divisors among which is a zero.
void RequireDivisible(const Tensor& divisor);

template <typename T>
T Larger(T a, T b) {
  return a > b || std::isnan(a) ? a : b;
}
template <typename T>
T Smaller(T a, T b) {
  return a < b || std::isnan(a) ? a : b;
}

}  // namespace onnxferry::kernels
