#include "runtime_check/check/compare.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include "absl/strings/str_format.h"
#include "core/error.h"
#include "runtime_check/kernels/wide.h"

namespace onnxferry::check {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Tolerances bound |file - source| / (|source| + the tensor's typical magnitude).
struct Tolerances {
  double rounded;
  double summed;
  double end_to_end;
  double noise;
  double least_magnitude;  // Below it, floats lose digits or are flushed to zero.
};

Tolerances TolerancesOf(DType precision) {
  switch (precision) {
    case kBFloat16:
      return {3e-2, 6e-2, 2e-1, 1.6e-2, 1e-32};
    case kFloat16:
      return {4e-3, 8e-3, 3e-2, 2e-3, 6e-5};
    case kFloat64:
      return {1e-12, 1e-10, 1e-9, 1e-14, 1e-290};
    default:
      return {2e-6, 1e-4, 1e-3, 2e-6, 1e-32};
  }
}

// The share of a quantised tensor that may be one step off.
constexpr double kShareAtTies = 2e-4;
// Quantised data that has become float again spans at least this many steps from zero.
constexpr double kFewestSteps = 126;
// The chance that two draws from one distribution are told apart.
constexpr double kFalseAlarmRate = 1e-9;

std::string Element(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == kString) return '"' + tensor.values<std::string>()[index] + '"';
  const std::byte* element = &tensor.bytes()[index * SizeOf(tensor.dtype())];
  const Tensor one = Tensor::View(tensor.dtype(), {}, element, nullptr);
  if (tensor.dtype() == kUint64) return absl::StrCat(one.Item<uint64_t>());
  if (!IsFloat(tensor.dtype())) return absl::StrCat(one.Item<int64_t>());
  return absl::StrFormat("%.*g", tensor.dtype() == kFloat64 ? 17 : 9, one.Item<double>());
}

struct Worst {
  double error = 0;
  int64_t index = 0;

  void Note(double other, int64_t at) {
    if (other > error) *this = {other, at};
  }
};

Difference Judge(const Tensor& source, const Tensor& file, Worst worst, double tolerance) {
  if (worst.error <= tolerance) return {worst.error, tolerance};
  Shape position = source.shape();
  for (int64_t axis = source.rank() - 1, rest = worst.index; axis >= 0; --axis) {
    position[axis] = rest % source.size(axis);
    rest /= source.size(axis);
  }
  return {worst.error, tolerance,
          absl::StrCat("at ", ToString(position), " the source has ", Element(source, worst.index),
                       " and the file has ", Element(file, worst.index))};
}

// A high quantile of the finite magnitudes other than zero, kept near their median so that masks
// and outliers cannot inflate it.
template <typename T>
double TypicalOf(std::span<const T> values) {
  constexpr size_t kLooks = 509;
  constexpr size_t kStride = 2654435761;  // A prime, so that it falls in step with no axis.
  std::vector<T> magnitudes;
  for (size_t i = 0; i < std::min(kLooks, values.size()); ++i) {
    const T x = values[i * kStride % values.size()];
    if (x != 0 && std::isfinite(x)) magnitudes.push_back(std::abs(x));
  }
  if (magnitudes.empty()) return 0;
  auto quantile = [&](double share) -> double {
    const auto nth = magnitudes.begin() + static_cast<int64_t>(share * (magnitudes.size() - 1));
    std::ranges::nth_element(magnitudes, nth);
    return *nth;
  };
  return std::min(quantile(0.9), 16 * quantile(0.5));
}

// Measures an error as |file - source| / (slope * |source| + floor).
template <typename T>
struct Scale {
  T slope;
  T floor;

  T Ratio(T source, T file) const {
    return std::abs(file - source) / (slope * std::abs(source) + floor);
  }
  double ErrorOf(T source, T file) const {
    if (source == file || (std::isnan(source) && std::isnan(file))) return 0;
    const T ratio = Ratio(source, file);
    return std::isnan(ratio) ? kInfinity : ratio;
  }
};

// Works a block at a time in vector registers. Only a block that holds something not finite, or a
// new worst error that will be reported, is looked at element by element.
template <typename T>
Worst WorstError(std::span<const T> source, std::span<const T> file, const Scale<T> scale,
                 double tolerance) {
  constexpr size_t kBlock = 1024;
  const T* expected = source.data();
  const T* actual = file.data();
  Worst worst;
  for (size_t begin = 0; begin < source.size(); begin += kBlock) {
    const size_t end = std::min(begin + kBlock, source.size());
    // The bits of a ratio order as it does, with every NaN above infinity.
    std::conditional_t<sizeof(T) == 4, std::uint32_t, uint64_t> bits = 0;
    for (size_t i = begin; i < end; ++i) {
      bits = std::max(bits, std::bit_cast<decltype(bits)>(scale.Ratio(expected[i], actual[i])));
    }
    const auto most = std::bit_cast<T>(bits);
    if (most <= std::max(tolerance, worst.error)) {
      worst.Note(most, begin);
      continue;
    }
    for (size_t i = begin; i < end; ++i) worst.Note(scale.ErrorOf(expected[i], actual[i]), i);
  }
  return worst;
}

double FloatTolerance(const Standard& standard) {
  if (!IsInexact(standard.agreement)) return 0;
  const Tolerances tolerances = TolerancesOf(standard.precision);
  if (standard.end_to_end) return tolerances.end_to_end;
  return standard.agreement == Agreement::kRounded ? tolerances.rounded : tolerances.summed;
}

// Whether the few elements beyond the tolerance are each off by one quantisation step at most.
template <typename T>
bool OffByRareSteps(std::span<const T> source, std::span<const T> file, Scale<T> scale,
                    double tolerance) {
  T peak = 0;
  for (T x : source) peak = std::isfinite(x) ? std::max(peak, std::abs(x)) : peak;
  int64_t off = 0;
  for (size_t i = 0; i < source.size(); ++i) {
    if (scale.ErrorOf(source[i], file[i]) <= tolerance) continue;
    if (!(std::abs(file[i] - source[i]) <= peak / kFewestSteps)) return false;
    ++off;
  }
  return off <= kShareAtTies * source.size();
}

template <typename T>
Difference CompareFloats(const Tensor& source, const Tensor& file, const Standard& standard) {
  const Tensor wide_source = source.As(DTypeOf<T>());
  const Tensor wide_file = file.As(DTypeOf<T>());
  const std::span<const T> expected = wide_source.values<T>();
  const std::span<const T> actual = wide_file.values<T>();
  const double tolerance = FloatTolerance(standard);
  Scale<T> scale = {0, 1};
  if (tolerance > 0) {
    const double least = TolerancesOf(standard.precision).least_magnitude;
    scale = {1, static_cast<T>(std::max(TypicalOf(expected), least))};
  }
  const Worst worst =
      kernels::WithWidestVectors([&] { return WorstError(expected, actual, scale, tolerance); });
  if (worst.error > tolerance && standard.agreement == Agreement::kQuantized &&
      OffByRareSteps(expected, actual, scale, tolerance)) {
    return {tolerance, tolerance};
  }
  return Judge(source, file, worst, tolerance);
}

Difference CompareIntegers(const Tensor& source, const Tensor& file, const Standard& standard) {
  const std::vector<int64_t> expected = source.ToVector<int64_t>();
  const std::vector<int64_t> actual = file.ToVector<int64_t>();
  Worst worst;
  int64_t off = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (expected[i] == actual[i]) continue;
    const auto [low, high] = std::minmax(expected[i], actual[i]);
    worst.Note(static_cast<double>(static_cast<uint64_t>(high - low)), i);
    ++off;
  }
  if (standard.agreement != Agreement::kQuantized || worst.error > 1) {
    return Judge(source, file, worst, 0);
  }
  const auto count = static_cast<double>(source.count());
  Difference steps = Judge(source, file, {off / count, worst.index},
                           std::max(kShareAtTies, count > 1 ? 1 / count : 0));
  if (!steps.passed()) {
    absl::StrAppend(&steps.detail, "; ", off, " of ", source.count(),
                    " elements are one step off, too many for rounding at ties");
  }
  return steps;
}

Difference CompareStrings(const Tensor& source, const Tensor& file) {
  const std::span<const std::string> expected = source.values<std::string>();
  const auto first = std::ranges::mismatch(expected, file.values<std::string>()).in1;
  if (first == expected.end()) return {};
  return Judge(source, file, {kInfinity, first - expected.begin()}, 0);
}

std::vector<double> Sorted(const Tensor& tensor) {
  std::vector<double> values = tensor.ToVector<double>();
  std::ranges::replace_if(values, [](double x) { return std::isnan(x); }, kInfinity);
  std::ranges::sort(values);
  return values;
}

// The most by which the distribution function of `a` exceeds that of `b`, rounding aside.
double Lead(const std::vector<double>& a, const std::vector<double>& b, double rounding) {
  int64_t lead = 0;
  for (int64_t i = 0, j = 0; i < std::ssize(a); ++i) {
    const double reach = a[i] * (1 + std::copysign(rounding, a[i]));
    while (j < std::ssize(b) && b[j] <= reach) ++j;
    lead = std::max(lead, i + 1 - j);
  }
  return static_cast<double>(lead) / a.size();
}

// The two-sample test of Kolmogorov and Smirnov.
Difference CompareDistributions(const Tensor& source, const Tensor& file, DType precision) {
  const std::vector<double> expected = Sorted(source);
  const std::vector<double> actual = Sorted(file);
  const double rounding = IsFloat(source.dtype()) ? TolerancesOf(precision).rounded : 0;
  Difference difference = {
      std::max(Lead(expected, actual, rounding), Lead(actual, expected, rounding)),
      std::sqrt(std::log(2 / kFalseAlarmRate) / source.count())};
  if (!difference.passed()) {
    auto summary = [](const std::vector<double>& sorted) {
      return absl::StrCat(sorted.front(), " to ", sorted.back(), " with median ",
                          sorted[sorted.size() / 2]);
    };
    difference.detail = absl::StrCat("the distributions differ: the source draws ",
                                     summary(expected), ", and the file ", summary(actual));
  }
  return difference;
}

bool SameBytes(const Tensor& a, const Tensor& b) {
  return a.bytes().data() == b.bytes().data() ||
         std::memcmp(a.bytes().data(), b.bytes().data(), a.bytes().size()) == 0;
}

}  // namespace

Difference Mismatch(std::string detail) { return {kInfinity, 0, std::move(detail)}; }

Difference Compare(const Tensor& source, const Tensor& file, const Standard& standard) {
  const DType dtype = source.dtype();
  if (dtype != file.dtype() || source.shape() != file.shape()) {
    return Mismatch(absl::StrCat("the source gives ", ToString(source.type()),
                                 " and the file gives ", ToString(file.type())));
  }
  if (dtype == kString) return CompareStrings(source, file);

  Standard narrowed = standard;
  narrowed.precision = Narrower(standard.precision, dtype);
  if (SameBytes(source, file)) return {0, IsFloat(dtype) ? FloatTolerance(narrowed) : 0};
  if (standard.agreement == Agreement::kRandom) {
    return CompareDistributions(source, file, narrowed.precision);
  }
  if (!IsFloat(dtype)) return CompareIntegers(source, file, standard);
  return dtype == kFloat64 ? CompareFloats<double>(source, file, narrowed)
                           : CompareFloats<float>(source, file, narrowed);
}

DType Narrower(DType precision, DType other) {
  return IsFloat(other) && Epsilon(other) > Epsilon(precision) ? other : precision;
}

double TypicalMagnitude(const Tensor& tensor) {
  return TypicalOf(tensor.As(kFloat64).values<double>());
}

double RoundingNoise(DType precision) { return TolerancesOf(precision).noise; }

}  // namespace onnxferry::check
