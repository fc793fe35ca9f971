#include "translators/sklearn/common/pairwise.h"

#include <cmath>

#include "onnx_emit/functions.h"
#include "onnx_emit/layers.h"
#include "translators/sklearn/common/arrays.h"

namespace onnxferry::sklearn {
namespace {

// With more numbers than this in the points, rows take turns, to keep [N, F, M] out of memory.
constexpr int64_t kMostToBroadcast = 256;

Value UnitRows(Value x) { return DividedUnlessByZero(x, Sqrt(SquaredNorms(x))); }

Value Centered(Value x) { return x - ReduceMean(x, {1}, true); }

Value RatioOrZero(Value a, Value b) { return Where(b == 0, 0, a / b); }

// Scales up from the features that both sides have, and with none is NaN. Taking the squares back
// out loses digits in float32, which scikit-learn loses as well.
Value EuclideanWithGaps(Value x, Value points) {
  const Value a = Where(IsNaN(x), 0, x);
  const Value b = Where(IsNaN(points), 0, points);
  const Value a_gaps = Cast(IsNaN(x), x.dtype());
  const Value b_gaps = Cast(IsNaN(points), x.dtype());
  const Value squares = SquaredDistances(a, b) - Products(a * a, b_gaps) - Products(a_gaps, b * b);
  const Value shared = Products(1 - a_gaps, 1 - b_gaps);
  return Sqrt(Where(shared == 0, 0, Relu(squares)) / shared * x.size(1));
}

// From here on, rows are [N, F, 1] and points are [F, M].
Value SumOfFeatures(Value terms) { return ReduceSum(terms, {1}); }

Value Minkowski(Value gaps, const MetricAttrs& attrs) {
  if (attrs.whitener.defined()) {
    const Value whitener = Like(gaps, attrs.whitener);
    gaps = whitener.rank() == 2 ? MatMul(whitener, gaps) : Unsqueeze(whitener, {1}) * gaps;
  }
  if (attrs.p == 1) return SumOfFeatures(Abs(gaps));
  if (attrs.p == 2) return Sqrt(SumOfFeatures(gaps * gaps));
  if (std::isinf(attrs.p)) return ReduceMax(Abs(gaps), {1});
  return Pow(SumOfFeatures(Pow(Abs(gaps), attrs.p)), 1 / attrs.p);
}

Value Haversine(Value a, Value b) {
  const Value sines = Sin((a - b) / 2);
  const Values squares = Split(sines * sines, 1, {1, 1});
  const Value narrowing = Cos(Narrow(a, 1, 0, 1)) * Cos(Narrow(b, 0, 0, 1));
  return Squeeze(Asin(Sqrt(squares[0] + narrowing * squares[1])) * 2, {1});
}

Value ByFeatures(Value a, Value b, const MetricAttrs& attrs) {
  const std::string& metric = attrs.metric;
  auto count = [&](Value flags) { return SumOfFeatures(Cast(flags, a.dtype())); };
  if (metric == "minkowski") return Minkowski(a - b, attrs);
  if (metric == "manhattan") return Minkowski(a - b, {.p = 1});
  if (metric == "haversine") return Haversine(a, b);
  if (metric == "hamming") return count(a != b) / a.size(1);
  if (metric == "jaccard") {
    return RatioOrZero(count((a != 0) ^ (b != 0)), count((a != 0) | (b != 0)));
  }
  if (metric == "canberra") return SumOfFeatures(RatioOrZero(Abs(a - b), Abs(a) + Abs(b)));
  if (metric == "braycurtis") {
    return RatioOrZero(SumOfFeatures(Abs(a - b)), SumOfFeatures(Abs(a) + Abs(b)));
  }
  if (metric == "chi2") return SumOfFeatures(RatioOrZero((a - b) * (a - b), a + b));
  Refuse("the metric ", metric, " has no translator");
}

}  // namespace

Value Products(Value x, Value points) { return Linear(x, points, {}); }

Value SquaredDistances(Value x, Value points) {
  const Value a = Cast(x, kFloat64);
  const Value b = Cast(points, kFloat64);
  const Value squares = Linear(a, b * -2, ReduceSum(b * b, {1})) + SquaredNorms(a);
  return Cast(Relu(squares), x.dtype());
}

Value Distances(Value x, Value points, const MetricAttrs& metric) {
  return ReduceDistances(x, points, metric, [](Value all) { return Values{all}; })[0];
}

Values ReduceDistances(Value x, Value points, const MetricAttrs& metric,
                       const std::function<Values(Value)>& reduce) {
  const std::string& name = metric.metric;
  if (name == "precomputed") return reduce(x);
  if (name == "euclidean") return reduce(Sqrt(SquaredDistances(x, points)));
  if (name == "sqeuclidean") return reduce(SquaredDistances(x, points));
  if (name == "nan_euclidean") return reduce(EuclideanWithGaps(x, Cast(points, x.dtype())));
  if (name == "correlation") {
    return ReduceDistances(Centered(x), Centered(Cast(points, x.dtype())), {"cosine"}, reduce);
  }
  if (name == "cosine") {
    return reduce(Clip(1 - Products(UnitRows(x), UnitRows(Cast(points, x.dtype()))), 0, 2));
  }
  const Value columns = Cast(Transpose(points, {1, 0}), x.dtype());
  auto body = [&](Value rows) { return reduce(ByFeatures(Unsqueeze(rows, {2}), columns, metric)); };
  return points.count().number() > kMostToBroadcast ? ForEachRow(x, body) : body(x);
}

Values ForEachRow(Value x, const std::function<Values(Value)>& body) {
  Values results = Scan({Unsqueeze(x, {1})}, {}, [&](const Values& rows, const Values&) {
                     return Step{.rows = body(rows[0])};
                   }).stacked;
  for (Value& result : results) result = Squeeze(result, {1});
  return results;
}

Value Kernel(Value x, Value points, const KernelAttrs& attrs) {
  const std::string& kernel = attrs.kernel;
  if (kernel == "precomputed") return x;
  const double gamma = attrs.gamma.value_or(kernel == "chi2" ? 1.0 : 1.0 / points.size(1).number());
  if (kernel == "linear") return Products(x, points);
  if (kernel == "poly" || kernel == "polynomial") {
    return Pow(Products(x, points) * gamma + attrs.coef0, attrs.degree);
  }
  if (kernel == "sigmoid") return Tanh(Products(x, points) * gamma + attrs.coef0);
  if (kernel == "rbf") return Exp(SquaredDistances(x, points) * -gamma);
  if (kernel == "laplacian") return Exp(Distances(x, points, {"manhattan"}) * -gamma);
  if (kernel == "cosine") return Products(UnitRows(x), UnitRows(points));
  if (kernel == "additive_chi2") return -Distances(x, points, {"chi2"});
  if (kernel == "chi2") return Exp(Distances(x, points, {"chi2"}) * -gamma);
  Refuse("the kernel ", kernel, " has no translator");
}

Value CenterKernel(Value kernel, const CenteringAttrs& attrs) {
  if (!attrs.column_means.defined()) return kernel;
  kernel = AsFloats(kernel);
  return kernel - Like(kernel, attrs.column_means) - ReduceMean(kernel, {1}, true) +
         attrs.grand_mean;
}

}  // namespace onnxferry::sklearn
