#pragma once

// Distances and kernels between each row of x [N, F] and each row of `points` [M, F], as [N, M].

#include <functional>
#include <optional>
#include <string>

#include "frontend/attr_reader.h"
#include "onnx_emit/ops.h"

namespace onnxferry::sklearn {

Value Products(Value x, Value points);

// By one matrix product, in float64 as scikit-learn does it. The result has x's type.
Value SquaredDistances(Value x, Value points);

// A metric of scikit-learn's or SciPy's, by name. "euclidean" is the root of SquaredDistances,
// while "minkowski" subtracts, and so loses nothing between points that are close.
struct MetricAttrs {
  std::string metric = "euclidean";
  double p = 2;
  Tensor whitener;  // For "minkowski": [F] scales the differences, and [F, F] multiplies them.
  void Read(AttrReader& read) { read("metric", metric)("p", p)("whitener", whitener); }
};

// The result has x's type. With "precomputed", x is the result already.
Value Distances(Value x, Value points, const MetricAttrs& metric);

// What `reduce` makes of the distances. It may be given a few rows at a time, to save memory.
Values ReduceDistances(Value x, Value points, const MetricAttrs& metric,
                       const std::function<Values(Value)>& reduce);

// Runs `body` on each row of x as a batch of one, and joins the results.
Values ForEachRow(Value x, const std::function<Values(Value)>& body);

// The arguments of sklearn.metrics.pairwise_kernels.
struct KernelAttrs {
  std::string kernel = "rbf";
  std::optional<double> gamma;  // By default 1 / F.
  double degree = 3;
  double coef0 = 1;
  void Read(AttrReader& read) {
    read("kernel", kernel)("gamma", gamma)("degree", degree)("coef0", coef0);
  }
};
// With "precomputed", x is the result already.
Value Kernel(Value x, Value points, const KernelAttrs& attrs);

// Centres a kernel in feature space, if `column_means` are given.
struct CenteringAttrs {
  Tensor column_means;
  double grand_mean = 0;
  void Read(AttrReader& read) { read("column_means", column_means)("grand_mean", grand_mean); }
};
Value CenterKernel(Value kernel, const CenteringAttrs& attrs);

}  // namespace onnxferry::sklearn
