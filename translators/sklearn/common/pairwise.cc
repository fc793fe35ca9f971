#include "translators/sklearn/common/pairwise.h"

#include "onnx_emit/layers.h"

namespace onnxferry::sklearn {
namespace {

Value Products(Value x, Value points) { return Linear(x, points, {}); }

// A row of zeros stays as it is.
Value UnitRows(Value x) {
  const Value norms = Sqrt(ReduceSum(x * x, {1}, true));
  return x / Where(norms == 0, 1, norms);
}

Value AdditiveChi2(Value x, Value points) {
  const Value differences = Differences(x, points);
  const Value sums = Unsqueeze(x, {1}) + points;
  return -ReduceSum(Where(sums == 0, 0, differences * differences / sums), {2});
}

}  // namespace

Value SquaredDistances(Value x, Value points) {
  const Value a = Cast(x, kFloat64);
  const Value b = Cast(points, kFloat64);
  const Value squares = Linear(a, b * -2, ReduceSum(b * b, {1})) + ReduceSum(a * a, {1}, true);
  return Cast(Relu(squares), x.dtype());
}

Value Differences(Value x, Value points) { return Unsqueeze(x, {1}) - points; }

Value Distances(Value x, Value points, const std::string& metric) {
  if (metric == "euclidean" || metric == "l2") return Sqrt(SquaredDistances(x, points));
  if (metric == "sqeuclidean") return SquaredDistances(x, points);
  if (metric == "manhattan" || metric == "cityblock" || metric == "l1") {
    return ReduceSum(Abs(Differences(x, points)), {2});
  }
  if (metric == "chebyshev" || metric == "infinity") {
    return ReduceMax(Abs(Differences(x, points)), {2});
  }
  if (metric == "cosine") return Clip(1 - Products(UnitRows(x), UnitRows(points)), 0, 2);
  Refuse("the metric ", metric, " has no translator");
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
  if (kernel == "laplacian") return Exp(Distances(x, points, "manhattan") * -gamma);
  if (kernel == "cosine") return Products(UnitRows(x), UnitRows(points));
  if (kernel == "additive_chi2") return AdditiveChi2(x, points);
  if (kernel == "chi2") return Exp(AdditiveChi2(x, points) * gamma);
  Refuse("the kernel ", kernel, " has no translator");
}

}  // namespace onnxferry::sklearn
