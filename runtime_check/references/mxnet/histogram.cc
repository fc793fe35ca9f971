// Counts of values in bins.

#include "frontend/mxnet/attrs/histogram.h"

#include <algorithm>

#include "runtime_check/kernels/lanes.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensors WithEdges(const Tensor& x, const Tensor& edges) {
  kernels::RequireSameDType(x, edges);
  Require(edges.rank() == 1 && edges.count() >= 2, "expected a vector of two or more edges");
  Ints counts(edges.count() - 1);
  kernels::WithLane(x.dtype(), [&]<typename T>(T) {
    const std::vector<T> bounds = edges.ToVector<T>();
    for (T v : x.ToVector<T>()) {
      if (!(v >= bounds.front() && v <= bounds.back())) continue;
      const auto above = std::find_if(bounds.begin(), bounds.end() - 1, [&](T b) { return v < b; });
      ++counts[above - bounds.begin() - 1];
    }
  });
  return {Tensor::Vector(counts), edges};
}

Tensors WithRange(const Tensor& x, int64_t bins, const std::vector<double>& range) {
  const double margin = range[0] == range[1] ? 0.5 : 0;
  const double low = range[0] - margin;
  const double high = range[1] + margin;
  Require(low < high, "the range is too narrow for its place on the number line");
  std::vector<double> bounds(bins + 1);
  for (int64_t i = 0; i <= bins; ++i) bounds[i] = (high * i + (bins - i) * low) / bins;
  const Tensor edges = Tensor::Vector(bounds).As(x.dtype());
  bounds = edges.ToVector<double>();

  Ints counts(bins);
  for (double v : x.ToVector<double>()) {
    if (!(v >= low && v <= high)) continue;
    int64_t bin = std::min(static_cast<int64_t>((v - low) * bins / (high - low)), bins - 1);
    if (v < bounds[bin]) --bin;
    if (v >= bounds[bin + 1] && bin != bins - 1) ++bin;
    if (bin >= 0) ++counts[bin];
  }
  return {Tensor::Vector(counts), edges};
}

Tensors Histogram(const Tensor& x, const std::optional<Tensor>& edges,
                  const HistogramAttrs& attrs) {
  Require(edges.has_value() != attrs.bin_cnt.has_value(), "give either the edges or bin_cnt");
  return edges ? WithEdges(x, *edges) : WithRange(x, *attrs.bin_cnt, attrs.range);
}

constexpr Reference kHistogram[] = {
    {"_histogram", Bind<Histogram>, kDiscrete},
};

}  // namespace

std::span<const Reference> HistogramReferences() { return kHistogram; }

}  // namespace onnxferry::mxnet
