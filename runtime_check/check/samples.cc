#include "runtime_check/check/samples.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <string>

#include "runtime_check/check/compare.h"

namespace onnxferry::check {
namespace {

struct Range {
  double low;
  double high;
  double step = 0;  // If set, the numbers lie on a grid, which reaches `high`.
};

Range RangeOf(const InputPlan& plan, int round) {
  constexpr Range kReals[kRanges] = {{-2, 2}, {0, 1}, {-40, 40}, {-0.05, 0.05}, {-3, 3, 0.5}};
  constexpr Range kPixels[kRanges] = {{0, 255}, {64, 192}, {0, 64}, {192, 255}, {0, 255, 51}};
  constexpr Range kIntegers[kRanges] = {{-100, 100}, {0, 9}, {-1000, 1000}, {0, 1}, {-3, 3}};
  const auto limit = static_cast<double>(plan.role.limit);
  switch (plan.role.kind) {
    case InputRole::Kind::kIndex:
      return {0, std::max(limit - 1, 0.0), 1};
    case InputRole::Kind::kLength:
      return {1, std::max(limit, 1.0), 1};
    case InputRole::Kind::kPixels:
      return kPixels[round];
    case InputRole::Kind::kReal:
      break;
  }
  if (plan.dtype == kUint8 && round == 0) return {0, 255};
  return IsFloat(plan.dtype) ? kReals[round] : kIntegers[round];
}

Range Within(Range range, DType dtype) {
  if (!IsFloat(dtype)) {
    return {std::clamp(range.low, Lowest(dtype), Highest(dtype)),
            std::min(range.high, Highest(dtype)), std::max(range.step, 1.0)};
  }
  // Past 2 / epsilon, a float would round an id up, perhaps beyond its table.
  if (range.step > 0) range.high = std::min(range.high, 2 / Epsilon(dtype));
  return range;
}

Tensor DrawWords(const Shape& shape, uint64_t seed) {
  Tensor words = Tensor::Uninitialized(kString, shape);
  uint64_t index = 0;
  for (std::string& word : words.mutable_values<std::string>()) {
    word.assign(2, static_cast<char>('a' + Subseed(seed, index++) % 26));
  }
  return words;
}

bool IsWhole(double x) { return x == std::trunc(x); }

// Scales each element by one plus `amount(element, index)` times the rounding noise.
template <typename Amount>
Tensor Scaled(const Tensor& tensor, const Amount& amount) {
  Tensor result = tensor.As(kFloat64).Clone();
  const double noise = RoundingNoise(tensor.dtype());
  uint64_t index = 0;
  for (double& x : result.mutable_values<double>()) x *= 1 + noise * amount(x, index++);
  return result.As(tensor.dtype());
}

}  // namespace

// SplitMix64.
uint64_t Subseed(uint64_t seed, uint64_t index) {
  uint64_t x = seed + (index + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

double Uniform(uint64_t seed, uint64_t index) {
  return static_cast<double>(Subseed(seed, index) >> 11) * 0x1p-53;
}

Tensor Draw(const InputPlan& plan, int round, uint64_t seed) {
  if (plan.dtype == kString) return DrawWords(plan.shape, seed);
  const Range range = Within(RangeOf(plan, round % kRanges), plan.dtype);
  const double width = range.high - range.low + range.step;
  Tensor tensor = Tensor::Uninitialized(kFloat64, plan.shape);
  uint64_t index = 0;
  for (double& x : tensor.mutable_values<double>()) {
    const double offset = width * Uniform(seed, index++);
    x = range.low + (range.step > 0 ? std::floor(offset / range.step) * range.step : offset);
  }
  return tensor.As(plan.dtype);
}

Tensor Noise::OnOperand(const Tensor& tensor, bool may_read_ids) const {
  if (!IsFloat(tensor.dtype())) return tensor;
  return Scaled(tensor, [&](double x, uint64_t) {
    if (may_read_ids && IsWhole(x)) return 0.0;
    return sign * (2 * Uniform(seed, std::bit_cast<uint64_t>(x)) - 1);
  });
}

Tensor Noise::OnResult(const Tensor& tensor, bool cancelled) const {
  if (!IsFloat(tensor.dtype()) || AllWhole(tensor)) return tensor;
  const double typical = cancelled ? TypicalMagnitude(tensor) : 0;
  return Scaled(tensor, [&](double x, uint64_t index) {
    if (!std::isnormal(x)) return 0.0;
    return sign * (2 * Uniform(seed, index) - 1) * (1 + typical / std::abs(x));
  });
}

bool AllWhole(const Tensor& tensor) {
  return std::ranges::all_of(tensor.ToVector<double>(), IsWhole);
}

}  // namespace onnxferry::check
