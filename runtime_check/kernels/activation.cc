#include "runtime_check/kernels/activation.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/fold.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/kernels/wide.h"

namespace onnxferry::kernels {
namespace {

// The float forms have neither branches nor calls, so that loops over them vectorise.

template <typename... Rest>
float Polynomial(float x, float constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return constant;
  } else {
    return constant + x * Polynomial(x, rest...);
  }
}

float PowerOfTwo(int32_t exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

// e^x = 2^exponent * (1 + excess)
struct Exponential {
  int32_t exponent;
  float excess;
};

Exponential SplitExponential(float x) {
  constexpr float kRounder = 0x1.8p23F;   // Adding it leaves the nearest integer in the low bits.
  constexpr float kLn2High = 0x1.63p-1F;  // Short enough that its multiples are exact.
  constexpr auto kLn2Low = static_cast<float>(std::numbers::ln2 - kLn2High);
  const float shifted = x * std::numbers::log2e_v<float> + kRounder;
  const float n = shifted - kRounder;
  const float r = x - n * kLn2High - n * kLn2Low;
  const float tail = Polynomial(r, 1 / 2.F, 1 / 6.F, 1 / 24.F, 1 / 120.F, 1 / 720.F, 1 / 5040.F);
  return {std::bit_cast<int32_t>(shifted) - std::bit_cast<int32_t>(kRounder), r + r * r * tail};
}

float ExpOf(float x) {
  // Arithmetic that underflows is very slow, and masked softmax is full of it.
  const bool vanishes = x < -104;
  const float bounded = x > 89 ? 89 : x;
  const Exponential e = SplitExponential(vanishes ? 0 : bounded);
  // Two factors reach both the subnormal numbers and infinity.
  const int32_t half = e.exponent >> 1;
  const float result = (1 + e.excess) * PowerOfTwo(half) * PowerOfTwo(e.exponent - half);
  return vanishes ? 0 : result;
}

float TanhOf(float x) {
  const float magnitude = std::abs(x);
  const Exponential e = SplitExponential(2 * (magnitude > 10 ? 10 : magnitude));
  const float scale = PowerOfTwo(e.exponent);
  const float expm1 = scale * e.excess + (scale - 1);
  return std::copysign(expm1 / (expm1 + 2), x);
}

// The Taylor series below 1, and formula 7.1.26 of Abramowitz and Stegun above.
float ErfOf(float x) {
  const float a = std::abs(x) > 5 ? 5 : std::abs(x);
  const float series = Polynomial(a * a, 1.F, -1 / 3.F, 1 / 10.F, -1 / 42.F, 1 / 216.F, -1 / 1320.F,
                                  1 / 9360.F, -1 / 75600.F, 1 / 685440.F, -1 / 6894720.F);
  const float t = 1 / (1 + 0.3275911F * a);
  const float tail =
      t * Polynomial(t, 0.254829592F, -0.284496736F, 1.421413741F, -1.453152027F, 1.061405429F);
  const Exponential e = SplitExponential(-a * a);
  const float small = 2 * std::numbers::inv_sqrtpi_v<float> * a * series;
  const float large = 1 - tail * (1 + e.excess) * PowerOfTwo(e.exponent);
  return std::copysign(a < 1 ? small : large, x);
}

double ExpOf(double x) { return std::exp(x); }
double TanhOf(double x) { return std::tanh(x); }
double ErfOf(double x) { return std::erf(x); }

// As MapFloats, on the processor's widest vectors.
template <typename Formula>
Tensor MapVectors(const Tensor& x, const Formula& formula) {
  return WithFloatLane(x.dtype(), [&]<typename T>(T) {
    auto loop = [&](const void* const* operands, void* out, int64_t count) {
      WithWidestVectors([&] {
        const T* from = static_cast<const T*>(operands[0]);
        std::transform(from, from + count, static_cast<T*>(out), formula);
      });
    };
    return internal::Apply(x, nullptr, DTypeOf<T>(), false, loop);
  });
}

template <typename T>
void Normalize(const T* x, T* y, int64_t count, bool logarithm) {
  // A NaN needs no care here, since it reaches every result through the sum.
  const T peak = Fold(x, count, x[0], [](T a, T b) { return a > b ? a : b; });
  for (int64_t i = 0; i < count; ++i) y[i] = ExpOf(x[i] - peak);
  if (logarithm) {
    // The peak's own term of 1 stays out of the sum, where it would swamp the small ones.
    if (T* own = std::find(y, y + count, T{1}); own != y + count) *own = 0;
    const auto log_sum = static_cast<T>(std::log1p(Fold(y, count, 0.0, std::plus())));
    for (int64_t i = 0; i < count; ++i) y[i] = x[i] - peak - log_sum;
  } else {
    const auto scale = static_cast<T>(1 / Fold(y, count, 0.0, std::plus()));
    for (int64_t i = 0; i < count; ++i) y[i] *= scale;
  }
}

Tensor SoftmaxAlong(const Tensor& x, int64_t axis, bool logarithm) {
  const AxisSplit split = SplitAt(x.shape(), axis);
  if (x.count() == 0) return x;
  return WithFloatLane(x.dtype(), [&]<typename T>(T) {
    const Tensor rows = MoveAxis(x.As(DTypeOf<T>()), axis, x.rank() - 1);
    Tensor out = Tensor::Uninitialized(rows.dtype(), rows.shape());
    const T* from = rows.values<T>().data();
    T* to = out.mutable_values<T>().data();
    ParallelFor(split.lines(), 8 * split.size, [&](int64_t begin, int64_t end) {
      for (int64_t at = begin * split.size; at < end * split.size; at += split.size) {
        WithWidestVectors([&] { Normalize(from + at, to + at, split.size, logarithm); });
      }
    });
    return MoveAxis(out, x.rank() - 1, axis).As(x.dtype());
  });
}

}  // namespace

Tensor Exp(const Tensor& x) {
  return MapVectors(x, [](auto v) { return ExpOf(v); });
}

Tensor Tanh(const Tensor& x) {
  return MapVectors(x, [](auto v) { return TanhOf(v); });
}

Tensor Sigmoid(const Tensor& x) {
  return MapVectors(x, [](auto v) { return 1 / (1 + ExpOf(-v)); });
}

Tensor Erf(const Tensor& x) {
  return MapVectors(x, [](auto v) { return ErfOf(v); });
}

Tensor Gelu(const Tensor& x) {
  return MapVectors(
      x, []<typename T>(T v) { return v / 2 * (1 + ErfOf(v * (std::numbers::sqrt2_v<T> / 2))); });
}

Tensor Relu(const Tensor& x) {
  return Map(x, []<typename T>(T v) { return std::max(v, T{0}); });
}

Tensor Softmax(const Tensor& x, int64_t axis) { return SoftmaxAlong(x, axis, false); }
Tensor LogSoftmax(const Tensor& x, int64_t axis) { return SoftmaxAlong(x, axis, true); }

}  // namespace onnxferry::kernels
