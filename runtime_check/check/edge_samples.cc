#include "runtime_check/check/edge_samples.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <set>
#include <span>

#include "runtime_check/check/samples.h"
#include "runtime_check/check/traits.h"

namespace onnxferry::check {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Between these magnitudes, no sum overflows, underflows or drowns its small terms.
constexpr double kLeastModerate = 1e-12;
constexpr double kMostModerate = 256;
constexpr double kMostModerateHalf = 16;
// Of the int32 sums that a quantised layer passes on.
constexpr double kMostAccumulated = 1 << 20;

bool IsNan(double x) { return std::isnan(x); }

bool IsModerate(double x, double most = kMostModerate) {
  return x == 0 || (std::abs(x) >= kLeastModerate && std::abs(x) <= most);
}

// As random numbers are: all unlike, none whole, and of one size.
bool AreGeneric(std::vector<double> values) {
  constexpr double kWidestSpread = 8;
  const auto are_alike = [](double low, double high) { return high < low * 1.0001; };
  const auto is_special = [](double x) { return !IsModerate(x) || x == std::trunc(x); };
  if (values.empty() || std::ranges::any_of(values, is_special)) return false;
  for (double& x : values) x = std::abs(x);
  std::ranges::sort(values);
  return values.back() <= kWidestSpread * values[values.size() / 2] &&
         std::ranges::adjacent_find(values, are_alike) == values.end();
}

double MostModerate(DType dtype, Agreement agreement) {
  if (dtype == kInt32 && agreement == Agreement::kQuantized) return kMostAccumulated;
  // The magnitude of the lowest int8 is itself an overflow.
  return dtype == kFloat16 ? kMostModerateHalf : std::min(kMostModerate, Highest(dtype));
}

class Dice {
 public:
  explicit Dice(uint64_t seed) : seed_(seed) {}

  uint64_t Bits() { return Subseed(seed_, throws_++); }
  double Between(double low, double high) { return low + (high - low) * Uniform(seed_, throws_++); }
  double OneOf(const std::vector<double>& values) { return values[Bits() % values.size()]; }
  double Sign() { return OneOf({-1, 1}); }

 private:
  uint64_t seed_;
  uint64_t throws_ = 0;
};

// Replaces one element, often the first or the last, and perhaps a share of the others.
template <typename T>
Tensor Sprinkled(const Tensor& tensor, Dice& dice, const std::function<T()>& value) {
  Tensor result = tensor.As(DTypeOf<T>()).Clone();
  const std::span<T> elements = result.mutable_values<T>();
  const double share = dice.OneOf({0, 0.1, 0.3, 0.6, 1});
  for (T& x : elements) x = dice.Between(0, 1) < share ? value() : x;
  const size_t places[] = {0, elements.size() - 1, dice.Bits() % elements.size()};
  elements[places[dice.Bits() % 3]] = value();
  return result.As(tensor.dtype());
}

// A landmark itself, or a number just beside it.
double Near(double landmark, DType dtype, Dice& dice) {
  if (!IsFloat(dtype)) return std::round(landmark) + dice.OneOf({-1, 0, 0, 1});
  const double offset = dice.OneOf({0, 0, 0, Epsilon(dtype), 0.004}) * dice.Sign();
  return landmark * (1 + offset);
}

Tensor WithLandmarks(const Tensor& tensor, std::vector<double> landmarks, Dice& dice) {
  std::erase_if(landmarks, [](double x) { return !IsModerate(x); });
  // Alone, a threshold is not hidden by the larger ones where only the best score counts.
  if (dice.Sign() > 0) landmarks = {dice.OneOf(landmarks)};
  return Sprinkled<double>(tensor, dice, [&] {
    const double landmark = dice.OneOf(landmarks);
    return Near(landmark * dice.OneOf({1, 1, 1, -1}), tensor.dtype(), dice);
  });
}

Tensor WithZeros(const Tensor& tensor, Dice& dice) {
  return Sprinkled<double>(tensor, dice, [] { return 0; });
}

Tensor WithNonFinite(const Tensor& tensor, Dice& dice) {
  if (dice.Between(0, 1) < 0.2) return Tensor::Full(tensor.dtype(), tensor.shape(), kNan);
  std::vector<double> values = {kNan, kInfinity, -kInfinity, 0};
  if (dice.Sign() > 0) values = {values[dice.Bits() % 3]};
  return Sprinkled<double>(tensor, dice, [&] { return dice.OneOf(values); });
}

Tensor AtAnotherScale(const Tensor& tensor, Dice& dice) {
  const double most = tensor.dtype() == kInt32 ? kMostAccumulated : kMostModerate;
  const double reach = dice.OneOf({1e-4, 3e-3, 1, 8, 8, 100, 100, most});
  const double low = dice.OneOf({-reach, -reach, 0});
  return Sprinkled<double>(tensor, dice, [&] { return dice.Between(low, reach); });
}

// Of every magnitude that the type has.
Tensor WithExtremes(const Tensor& tensor, const std::vector<double>& landmarks, Dice& dice) {
  const DType dtype = tensor.dtype();
  if (!IsFloat(dtype)) {
    const int width = 8 * static_cast<int>(SizeOf(dtype));
    return Sprinkled<int64_t>(tensor, dice, [&] {
      const auto highest = static_cast<int64_t>((uint64_t{1} << (width - 1)) - 1);
      if (dice.Between(0, 1) < 0.2) return dice.Sign() > 0 ? highest : ~highest;
      const auto bits = static_cast<int64_t>(dice.Bits());
      return bits >> (63 - dice.Bits() % width);
    });
  }
  const double highest = Highest(dtype);
  if (dice.Between(0, 1) < 0.25) {
    return Sprinkled<double>(tensor, dice, [end = dice.Sign() * highest] { return end; });
  }
  return Sprinkled<double>(tensor, dice, [&] {
    const double any = std::pow(highest, dice.Between(-1, 1));
    const double landmark = dice.OneOf(landmarks);
    const double magnitude = dice.OneOf({any, any, any, landmark, highest, 4 / highest});
    return dice.Sign() * magnitude;
  });
}

Tensor WithIdsOutOfRange(const Tensor& ids, int64_t limit, Dice& dice) {
  const double reach = dice.OneOf({1, 3}) * static_cast<double>(limit) + 1;
  const double low = dice.OneOf({-reach, 0});
  const double step = dice.OneOf({1, 1, 0.25});
  return Sprinkled<double>(ids, dice,
                           [&] { return std::round(dice.Between(low, reach) / step) * step; });
}

}  // namespace

EdgeSampler::EdgeSampler(const OnnxGraph& file) {
  std::set<double> found = {0, 0.5, 1, 2};
  for (const auto& [name, tensor] : file.initializers) {
    if (tensor.count() != 1 || tensor.dtype() == kString) continue;
    if (const auto x = tensor.Load().Item<double>(); std::isfinite(x)) found.insert(x);
  }
  landmarks_.assign(found.begin(), found.end());
}

Tensor EdgeSampler::Draw(const std::vector<InputPlan>& inputs, size_t index, int round,
                         uint64_t seed) const {
  const InputPlan& plan = inputs[index];
  Dice dice(seed);
  const auto range = static_cast<int>(dice.Bits() % kRanges);
  Tensor tensor = check::Draw(plan, range, dice.Bits());
  // An input that stays ordinary lets the edge values of the others through, so in every other
  // round all do but one.
  const bool is_chosen = round % 2 == 0 || index == Subseed(0, round) % inputs.size();
  if (!is_chosen || dice.Between(0, 1) < 0.15 || tensor.count() == 0 || plan.dtype == kString ||
      plan.dtype == kBool || plan.role.kind == InputRole::Kind::kLength) {
    return tensor;
  }
  if (plan.role.kind == InputRole::Kind::kIndex) {
    return round % 3 == 0 ? WithIdsOutOfRange(tensor, plan.role.limit, dice) : tensor;
  }
  switch (round % 7) {
    case 0:
    case 4:
      return WithLandmarks(tensor, landmarks_, dice);
    case 1:
    case 5:
      return IsFloat(plan.dtype) ? WithNonFinite(tensor, dice) : AtAnotherScale(tensor, dice);
    case 2:
      return AtAnotherScale(tensor, dice);
    case 3:
      return WithExtremes(tensor, landmarks_, dice);
    default:
      return WithZeros(tensor, dice);
  }
}

bool NeedsModerateValues(const Layout& layout, int node) {
  const SourceNode& source = layout.source().nodes[node];
  return layout.AgreementOf(node) == Agreement::kRandom || !source.subgraphs.empty() ||
         HasOperatorWith(layout.source(), source, kNeedsFiniteValues);
}

bool HasOneAnswer(const Layout& layout, int node, int slot, const Tensor& operand) {
  if (operand.dtype() == kString) return true;
  const SourceNode& source = layout.source().nodes[node];
  const auto is = [&](const char* trait) {
    return HasOperatorWith(layout.source(), source, trait);
  };
  if (is(kNeedsGenericValues)) return AreGeneric(operand.ToVector<double>());
  const Agreement agreement = layout.AgreementOf(node);
  const bool needs_finite = NeedsModerateValues(layout, node);
  if (!needs_finite && agreement < Agreement::kSummed && !layout.IsFused(node)) return true;

  const std::vector<double> values = operand.ToVector<double>();
  const bool is_data = slot == 0 && !needs_finite && !layout.IsFused(node);
  // It does not matter how far a NaN spreads where there is nothing else.
  if (is_data && std::ranges::all_of(values, IsNan)) return true;
  const bool takes_any = is_data && is(kTakesAnyData);
  const bool takes_nan = takes_any || (!needs_finite && agreement != Agreement::kSelected);
  const double most = MostModerate(operand.dtype(), agreement);
  const auto is_extreme = [&](double x) {
    return std::isfinite(x) ? !IsModerate(x, most) : !takes_nan;
  };
  const auto first = std::ranges::find_if(values, is_extreme);
  if (first == values.end()) return true;
  // Equal extremes neither cancel nor come within rounding of an overflow.
  return takes_any && IsFloat(operand.dtype()) &&
         std::ranges::all_of(values, [&](double x) { return x == *first || !is_extreme(x); });
}

}  // namespace onnxferry::check
