// NumPy's operators that count, rank, difference and interpolate.

#include "frontend/mxnet/attrs/numpy_statistics.h"

#include <algorithm>
#include <cmath>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/kernels/sort.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/formulas.h"
#include "runtime_check/references/mxnet/common/joining.h"
#include "runtime_check/references/mxnet/common/reduction.h"

namespace onnxferry::mxnet {
namespace {

using Doubles = std::vector<double>;

Tensors Unique(const Tensor& input, const UniqueAttrs& attrs) {
  const bool flat = input.rank() == 0 || input.count() == 0;
  const auto [x, axis] = AlongAxis(input, flat ? std::nullopt : attrs.axis);
  const kernels::Groups groups = kernels::GroupEqualSlices(x, axis);
  Tensors results = {kernels::Gather(x, Tensor::Vector(groups.first), axis)};
  if (attrs.return_index) results.push_back(Tensor::Vector(groups.first));
  if (attrs.return_inverse) results.push_back(Tensor::Vector(groups.group_of));
  if (attrs.return_counts) results.push_back(Tensor::Vector(groups.sizes));
  return results;
}

Tensor Bincount(const Tensor& x, const std::optional<Tensor>& weights, const BincountAttrs& attrs) {
  int64_t length = attrs.minlength;
  for (int64_t bin : x.ToVector<int64_t>()) {
    Require(bin >= 0 && bin < kMaxElements, "there is no bin for ", bin);
    length = std::max(length, bin + 1);
  }
  const Tensor amounts = weights.value_or(Tensor::Full(x.dtype(), x.shape(), 1));
  return kernels::ScatterElements(Tensor::Zeros(amounts.dtype(), {length}), x.Reshaped({x.count()}),
                                  amounts.Reshaped({x.count()}), 0, kernels::Update::kAdd);
}

Tensor ValueAtRank(const Tensor& sorted, float rank, PercentileAttrs::Between between) {
  using enum PercentileAttrs::Between;
  const int64_t last = sorted.size(-1) - 1;
  Require(rank >= 0 && rank <= last, "a percentile must lie between 0 and 100");
  auto at = [&](float place) {
    return kernels::Pick(sorted, sorted.rank() - 1, std::min(static_cast<int64_t>(place), last));
  };
  if (between != kLinear && between != kMidpoint) {
    return at(between == kLower ? rank : between == kHigher ? std::ceil(rank) : std::round(rank));
  }
  float above = rank - std::floor(rank);
  if (between == kMidpoint && above > 0) above = 0.5;
  auto weighted = [&](float place, float weight) {
    return kernels::Multiply(at(place), Tensor::Full(sorted.dtype(), {}, weight));
  };
  return kernels::Add(weighted(rank, 1 - above), weighted(std::floor(rank) + 1, above));
}

Tensor Percentile(const Tensor& x, const std::optional<Tensor>& input,
                  const PercentileAttrs& attrs) {
  Require(input || attrs.q, "no percentile is given");
  const Tensor q = input ? *input : Tensor::Scalar(*attrs.q);
  const Ints axes = attrs.axis.value_or(kernels::AllAxes(x.rank()));
  const Tensor lines = LinesAlong(x.dtype() == kFloat64 ? x : x.As(kFloat32), axes);
  const int64_t along = lines.rank() - 1;
  const Tensor sorted = kernels::GatherElements(
      lines, kernels::ArgSort(lines, along, kernels::Order::kAscending), along);

  Shape shape = q.shape();
  const std::vector<bool> reduced = MarkAxes(x, axes);
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (!reduced[axis] || attrs.keepdims) shape.push_back(reduced[axis] ? 1 : x.size(axis));
  }
  if (q.count() == 0) return Tensor::Zeros(lines.dtype(), shape);
  const DType product = IsFloat(q.dtype()) ? q.dtype() : kInt64;
  const Tensor scaled =
      kernels::Multiply(q.As(product), Tensor::Full(product, {}, lines.size(-1) - 1));
  Tensors results;
  for (double hundredths : scaled.ToVector<double>()) {
    results.push_back(
        ValueAtRank(sorted, static_cast<float>(hundredths / 100), attrs.interpolation));
  }
  return kernels::Stack(results, 0).Reshaped(shape);
}

Tensor Diff(const Tensor& x, const DiffAttrs& attrs) {
  const int64_t axis = CheckedAxis(attrs.axis, x.rank());
  const int64_t length = std::max<int64_t>(x.size(axis) - attrs.n, 0);
  // The coefficients of (t - 1)^n, from the highest power down.
  Doubles factors = {1};
  for (int64_t order = 1; order <= attrs.n; ++order) {
    factors.push_back(0);
    for (int64_t k = order; k > 0; --k) factors[k] -= factors[k - 1];
  }
  Tensor sum = Tensor::Zeros(x.dtype(), kernels::WithSize(x.shape(), axis, length));
  for (int64_t k = 0; k <= attrs.n && length > 0; ++k) {
    const Tensor shifted = kernels::SliceAxis(x, axis, {attrs.n - k, length});
    sum = kernels::Add(sum, kernels::Multiply(shifted, Tensor::Full(x.dtype(), {}, factors[k])));
  }
  return sum;
}

Tensor FlatDiff(const Tensor& x, std::span<const Tensor> margins, const FlatDiffAttrs& attrs) {
  size_t next = 0;
  auto margin = [&](bool is_input, std::optional<double> number) {
    if (!is_input) return Tensor::Full(x.dtype(), {number ? 1 : 0}, number.value_or(0));
    Require(next < margins.size(), "too few inputs");
    return margins[next++];
  };
  return Join(
      Tensors{margin(attrs.begins_with_input, attrs.to_begin), Diff(x.Reshaped({x.count()}), {}),
              margin(attrs.ends_with_input, attrs.to_end)},
      {std::nullopt});
}

// MXNet's own bisection, which decides the result where the knots do not ascend.
size_t FirstAbove(const Doubles& knots, double x) {
  size_t low = 0;
  for (size_t high = knots.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    if (x >= knots[middle]) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

double Blend(double x, double x0, double x1, double y0, double y1) {
  const double weight = (x - x0) / (x1 - x0);
  return y0 * (1 - weight) + y1 * weight;
}

Tensor InterpolateAround(const Tensor& knots, const Tensor& heights, const Tensor& x,
                         double period) {
  const Tensor phases = FlooredMod(knots, Tensor::Scalar(period));
  const Tensor order = kernels::ArgSort(phases, 0, kernels::Order::kAscending);
  const Doubles xp = kernels::Gather(phases, order, 0).ToVector<double>();
  const Doubles fp = kernels::Gather(heights, order, 0).ToVector<double>();
  return kernels::MapIn<double>(FlooredMod(x, Tensor::Scalar(period)), [&](double v) {
    const size_t j = FirstAbove(xp, v);
    if (j == 0) return Blend(v, xp.back() - period, xp[0], fp.back(), fp[0]);
    if (j == xp.size()) return Blend(v, xp.back(), xp[0] + period, fp.back(), fp[0]);
    return Blend(v, xp[j - 1], xp[j], fp[j - 1], fp[j]);
  });
}

Tensor Interpolate(const Tensor& knots, const Tensor& heights, const std::optional<Tensor>& input,
                   const InterpAttrs& attrs) {
  Require(knots.count() > 0 && knots.shape() == heights.shape(), "xp and fp must be equally long");
  const Tensor x = input.value_or(Tensor::Scalar(attrs.x));
  if (attrs.period) return InterpolateAround(knots, heights, x, *attrs.period);
  const Doubles xp = knots.ToVector<double>();
  const Doubles fp = heights.ToVector<double>();
  return kernels::MapIn<double>(x, [&](double v) {
    if (v > xp.back()) return attrs.right.value_or(fp.back());
    if (v < xp[0]) return attrs.left.value_or(fp[0]);
    const size_t j = FirstAbove(xp, v);
    if (j == 0) return std::nan("");
    if (j == xp.size() || v == xp[j - 1]) return fp[j - 1];
    return Blend(v, xp[j - 1], xp[j], fp[j - 1], fp[j]);
  });
}

using enum Agreement;
constexpr Reference kNumpyStatistics[] = {
    {"_npi_unique", Bind<Unique>, kDiscrete},        {"_npi_bincount", Bind<Bincount>, kSummed},
    {"_npi_percentile", Bind<Percentile>, kRounded}, {"_npi_diff", Bind<Diff>, kSummed},
    {"_npi_ediff1d", Bind<FlatDiff>, kRounded},      {"_npi_interp", Bind<Interpolate>, kRounded},
};

}  // namespace

std::span<const Reference> NumpyStatisticsReferences() { return kNumpyStatistics; }

}  // namespace onnxferry::mxnet
