#include "runtime_check/references/mxnet/common/formulas.h"

#include <cmath>
#include <functional>
#include <numbers>

#include "runtime_check/references/mxnet/common/elementwise.h"

namespace onnxferry::mxnet {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;

template <typename Test>
Tensor ZipTruths(const Tensor& a, const Tensor& b, const Test& test) {
  return kernels::ZipIn<int64_t>(a.As(kBool), b.As(kBool), test);
}

}  // namespace

Tensor FlooredMod(const Tensor& a, const Tensor& b) {
  return kernels::ZipIn<double>(a, b, [](double u, double v) {
    if (v == 0) return 0.0;
    const double r = std::copysign(std::fmod(std::abs(u), std::abs(v)), u);
    return r != 0 && (u < 0) != (v < 0) ? r + v : r;
  });
}

Tensor Power(const Tensor& a, const Tensor& b) {
  return ZipInSingle(a, b, [](auto u, auto v) { return std::pow(u, v); });
}

Tensor Hypotenuse(const Tensor& a, const Tensor& b) {
  return ZipInSingle(a, b, [](auto u, auto v) { return std::hypot(u, v); });
}

Tensor Negative(const Tensor& x) { return kernels::Map(x, std::negate()); }

Tensor Magnitude(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) { return std::abs(v); });
}

Tensor SignOrZero(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) { return (v > 0) - (v < 0); });
}

Tensor RoundHalfDown(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) {
    return v - std::floor(v) <= std::ceil(v) - v ? std::floor(v) : std::ceil(v);
  });
}

Tensor Inverse(const Tensor& x) {
  return MapInSingle(x, [](auto v) { return 1 / v; });
}

Tensor Square(const Tensor& x) {
  return MapInSingle(x, [](auto v) { return v * v; });
}

Tensor Degrees(const Tensor& x) {
  return MapInSingle(x, [](auto v) { return 180 / kPi * v; });
}

Tensor Radians(const Tensor& x) {
  return MapInSingle(x, [](auto v) { return kPi / 180 * v; });
}

Tensor SoftSign(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) { return v / (1 + std::abs(v)); });
}

Tensor Mish(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) { return v * std::tanh(std::log1p(std::exp(v))); });
}

double LogGammaOf(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

Tensor NotEqual(const Tensor& a, const Tensor& b) { return LogicalNot(kernels::Equal(a, b)); }
Tensor IsLess(const Tensor& a, const Tensor& b) { return kernels::Zip(a, b, std::less()); }
Tensor IsLessOrEqual(const Tensor& a, const Tensor& b) {
  return kernels::Zip(a, b, std::less_equal());
}

Tensor LogicalAnd(const Tensor& a, const Tensor& b) { return ZipTruths(a, b, std::logical_and()); }
Tensor LogicalOr(const Tensor& a, const Tensor& b) { return ZipTruths(a, b, std::logical_or()); }
Tensor LogicalXor(const Tensor& a, const Tensor& b) { return ZipTruths(a, b, std::not_equal_to()); }
Tensor LogicalNot(const Tensor& x) { return kernels::MapFloats(x, std::logical_not()); }

Tensor IsNaN(const Tensor& x) {
  return kernels::MapFloats(x, [](auto v) { return std::isnan(v); });
}

}  // namespace onnxferry::mxnet
