// Arithmetic, comparisons and logic on operands that broadcast.

#include <cmath>
#include <functional>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

using BinaryKernel = Tensor (*)(const Tensor&, const Tensor&);

template <BinaryKernel kKernel>
Tensor OfTwo(const OpCall& call) {
  return kKernel(call.input(0), call.input(1));
}

template <BinaryKernel kKernel>
Tensor OfAll(const OpCall& call) {
  Tensor result = call.input(0);
  for (size_t i = 1; i < call.inputs.size(); ++i) result = kKernel(result, call.input(i));
  return result;
}

template <typename Formula>
Tensor OfNumbers(const OpCall& call) {
  return kernels::Zip(call.input(0), call.input(1), Formula());
}

template <typename Formula>
Tensor OfIntegers(const OpCall& call) {
  return kernels::ZipIntegers(call.input(0), call.input(1), Formula());
}

// Halves are rounded once, at the end.
Tensor WideSum(const OpCall& call) {
  Tensor sum = kernels::Widened(call.input(0));
  for (size_t i = 1; i < call.inputs.size(); ++i) {
    kernels::RequireSameDType(call.input(0), call.input(i));
    sum = kernels::Add(sum, kernels::Widened(call.input(i)));
  }
  return sum;
}

Tensor Sum(const OpCall& call) { return WideSum(call).As(call.input(0).dtype()); }

Tensor Mean(const OpCall& call) {
  const Tensor sum = WideSum(call);
  return kernels::Divide(sum, Tensor::Full(sum.dtype(), {}, call.inputs.size()))
      .As(call.input(0).dtype());
}

// Takes the dividend's sign.
template <typename T>
T TruncatedRemainder(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fmod(a, b);
  } else {
    // The processor traps on the lowest integer divided by -1.
    return std::is_signed_v<T> && b == T(-1) ? 0 : a % b;
  }
}

// Takes the divisor's sign.
template <typename T>
T FlooredRemainder(T a, T b) {
  const T r = TruncatedRemainder(a, b);
  if (r == 0) return std::signbit(b) ? -T{0} : T{0};
  return std::signbit(r) != std::signbit(b) ? r + b : r;
}

Tensor Mod(const OpCall& call) {
  if (call.input(0).count() > 0) kernels::RequireDivisible(call.input(1));
  return kernels::Zip(call.input(0), call.input(1), [fmod = call.Flag("fmod")](auto a, auto b) {
    return fmod ? TruncatedRemainder(a, b) : FlooredRemainder(a, b);
  });
}

// Wraps round, and truncates the fraction that a negative exponent gives.
int64_t IntegerPower(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  int64_t power = 1;
  for (uint64_t bits = exponent; bits != 0; bits /= 2, base *= base) {
    if (bits % 2 == 1) power *= base;
  }
  return power;
}

Tensor Pow(const OpCall& call) {
  const Tensor& base = call.input(0);
  const Tensor& exponent = call.input(1);
  if (exponent.count() == 1 && exponent.rank() <= base.rank() && exponent.Item<double>() == 2) {
    return kernels::Multiply(base, base);
  }
  if (IsInteger(base.dtype()) && IsInteger(exponent.dtype())) {
    auto power = [](int64_t a, int64_t b) { return IntegerPower(a, b); };
    return kernels::ZipIn<int64_t>(base.As(kInt64), exponent.As(kInt64), power).As(base.dtype());
  }
  const DType common = base.dtype() == exponent.dtype() ? base.dtype() : kFloat64;
  auto power = [](auto a, auto b) { return std::pow(a, b); };
  return kernels::ZipFloats(base.As(common), exponent.As(common), power).As(base.dtype());
}

Tensor BitShift(const OpCall& call) {
  const auto& direction = call.node.Get<std::string>("direction");
  const bool left = direction == "LEFT";
  Require(left || direction == "RIGHT", "unknown direction \"", direction, "\"");
  return kernels::ZipIntegers(call.input(0), call.input(1), [=]<typename T>(T x, T count) {
    if (static_cast<uint64_t>(count) < 64) return left ? x << count : x >> count;
    return left ? T{0} : x >> 63 >> 1;
  });
}

Tensor BitwiseNot(const OpCall& call) {
  return kernels::MapIntegers(call.input(0), std::bit_not());
}

// Booleans are computed in their own bytes, since masks can be as large as the data.
template <typename Formula>
Tensor OfBooleans(const OpCall& call) {
  return kernels::ZipIn<uint8_t>(call.input(0), call.input(1), Formula());
}

Tensor Not(const OpCall& call) {
  return kernels::MapIn<uint8_t>(call.input(0), std::logical_not());
}

Tensor Where(const OpCall& call) {
  return kernels::Where(call.input(0), call.input(1), call.input(2));
}

constexpr OnnxOp kOps[] = {
    {"Add", OfTwo<kernels::Add>},
    {"And", OfBooleans<std::logical_and<>>},
    {"BitShift", BitShift},
    {"BitwiseAnd", OfIntegers<std::bit_and<>>},
    {"BitwiseNot", BitwiseNot},
    {"BitwiseOr", OfIntegers<std::bit_or<>>},
    {"BitwiseXor", OfIntegers<std::bit_xor<>>},
    {"Div", OfTwo<kernels::Divide>},
    {"Equal", OfTwo<kernels::Equal>},
    {"Greater", OfNumbers<std::greater<>>},
    {"GreaterOrEqual", OfNumbers<std::greater_equal<>>},
    {"Less", OfNumbers<std::less<>>},
    {"LessOrEqual", OfNumbers<std::less_equal<>>},
    {"Max", OfAll<kernels::Maximum>},
    {"Mean", Mean},
    {"Min", OfAll<kernels::Minimum>},
    {"Mod", Mod},
    {"Mul", OfTwo<kernels::Multiply>},
    {"Not", Not},
    {"Or", OfBooleans<std::logical_or<>>},
    {"Pow", Pow},
    {"Sub", OfTwo<kernels::Subtract>},
    {"Sum", Sum},
    {"Where", Where},
    {"Xor", OfBooleans<std::not_equal_to<>>},
};

}  // namespace

std::span<const OnnxOp> BinaryOps() { return kOps; }

}  // namespace onnxferry::ops
