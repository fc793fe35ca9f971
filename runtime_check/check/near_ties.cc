#include "runtime_check/check/near_ties.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "runtime_check/kernels/elementwise.h"

namespace onnxferry::check {
namespace {

constexpr int kReplays = 12;
constexpr int kMostReplays = 256;

// For each element of the file's tensor, the nearest number that the source's results enclose.
class Envelope {
 public:
  explicit Envelope(const Tensor& file) : file_(file) {}

  void Add(const Tensor& result) {
    if (result.dtype() != file_.dtype() || result.shape() != file_.shape()) return;
    const std::vector<double> values = result.ToVector<double>();
    for (size_t i = bounds_.size(); i < values.size(); ++i) {
      bounds_.push_back({values[i], values[i]});
    }
    for (size_t i = 0; i < values.size(); ++i) {
      auto& [low, high, nan] = bounds_[i];
      low = std::fmin(low, values[i]);
      high = std::fmax(high, values[i]);
      nan |= std::isnan(values[i]);
    }
  }

  int64_t CountOutside() const {
    const std::vector<double> values = file_.ToVector<double>();
    int64_t outside = values.size() - bounds_.size();
    for (size_t i = 0; i < bounds_.size(); ++i) {
      outside += values[i] < bounds_[i].low || values[i] > bounds_[i].high;
    }
    return outside;
  }

  bool Encloses(const Standard& standard) const {
    if (bounds_.empty()) return false;
    std::vector<double> nearest = file_.ToVector<double>();
    for (size_t i = 0; i < nearest.size(); ++i) {
      const auto& [low, high, nan] = bounds_[i];
      double& x = nearest[i];
      if (!nan || !std::isnan(x)) x = x > low ? std::min(x, high) : low;
    }
    return Compare(Tensor::Of(file_.shape(), nearest).As(file_.dtype()), file_, standard).passed();
  }

 private:
  struct Bounds {
    double low;
    double high;
    bool nan = false;
  };

  const Tensor& file_;
  std::vector<Bounds> bounds_;
};

// Elements that share a draw, as under one dropout mask for a whole row, are fewer samples than the
// distribution test takes them for. The source's own draws show how far apart two may then be.
bool ChanceExplains(SourceRun& run, const Span& span, const Substitutes& substitutes,
                    const Tensor& source, const Tensor& file, const Standard& standard) {
  const double distance = Compare(source, file, standard).error;
  for (int i = 0; i < 4 * kReplays && std::isfinite(distance); ++i) {
    const std::optional<Tensor> again = run.Replay(span, substitutes);
    if (!again) continue;
    const Difference from_itself = Compare(source, *again, standard);
    if (!from_itself.passed() && distance <= 2 * from_itself.error) return true;
  }
  return false;
}

// Adds all that lies within the rounding noise of `sizes` from the source's result.
void AddReach(Envelope& envelope, const Tensor& source, const Tensor& sizes, DType precision) {
  for (const double noise : {-RoundingNoise(precision), RoundingNoise(precision)}) {
    const auto moved = [=](double x, double size) {
      return std::isfinite(size) ? x + noise * size : x;
    };
    envelope.Add(
        kernels::ZipIn<double>(source.As(kFloat64), sizes.As(kFloat64), moved).As(source.dtype()));
  }
}

// In the 2-norm. NaN for tensors of different shapes.
double Distance(const Tensor& a, const Tensor& b) {
  if (a.shape() != b.shape()) return std::nan("");
  const std::vector<double> first = a.ToVector<double>();
  const std::vector<double> second = b.ToVector<double>();
  return std::sqrt(std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0,
                                         std::plus(),
                                         [](double x, double y) { return (x - y) * (x - y); }));
}

}  // namespace

bool RoundingExplains(SourceRun& run, const Span& span, const Substitutes& substitutes,
                      const Tensor& source, const Tensor& file, const Standard& standard) {
  if (!IsInexact(span.agreement) || !file.defined() || file.dtype() != source.dtype()) return false;
  if (standard.agreement == Agreement::kRandom) {
    return ChanceExplains(run, span, substitutes, source, file, standard);
  }
  // Fresh draws would enclose anything.
  if (span.agreement == Agreement::kRandom) return false;

  const bool numeric = file.dtype() != kString;
  Envelope envelope(file);
  if (numeric) envelope.Add(source);
  // Noise leaves whole numbers alone, so where such terms cancel it shows no error. The same sum
  // over their magnitudes tells how far rounding can reach.
  if (span.agreement == Agreement::kSummed && span.nodes.size() == 1 && IsFloat(file.dtype())) {
    const std::optional<Tensor> terms = run.Replay(span, run.Magnitudes(span, substitutes));
    if (terms && terms->shape() == source.shape()) {
      AddReach(envelope, source, *terms, standard.precision);
    }
  }
  int64_t outside = numeric ? envelope.CountOutside() : 0;
  for (int i = 0, replays = kReplays; i < replays; ++i) {
    const Noise noise = {Subseed(0, i / 2), i % 2 == 0 ? 1 : -1};
    const std::optional<Tensor> result = run.Replay(span, substitutes, noise);
    if (!result) continue;
    if (numeric) envelope.Add(*result);
    if (Compare(*result, file, standard).passed() || envelope.Encloses(standard)) return true;
    // Over many quantised layers without anchors, one tie tips ever more, and no two runs tip the
    // same ones.
    if (standard.end_to_end && standard.agreement == Agreement::kQuantized &&
        Distance(source, file) < 2 * Distance(source, *result)) {
      return true;
    }

    // A tie among many takes many replays to tip every way, so go on while they explain more.
    if (numeric && span.decides && envelope.CountOutside() < 0.9 * outside) {
      outside = envelope.CountOutside();
      replays = std::min(kReplays + 4 * i, kMostReplays);
    }
  }
  return false;
}

bool IsLostInOperands(const SourceRun& run, const Span& span, const Tensor& source,
                      const Tensor& file, const Standard& standard) {
  const bool sums = span.agreement == Agreement::kSummed || span.agreement == Agreement::kSelected;
  if (!sums || !file.defined() || !IsFloat(file.dtype())) return false;
  double size = 0;
  for (Edge edge : span.boundary) size = std::max(size, TypicalMagnitude(run.Get(edge)));
  Envelope envelope(file);
  AddReach(envelope, source, Tensor::Scalar(size), standard.precision);
  return envelope.Encloses(standard);
}

}  // namespace onnxferry::check
