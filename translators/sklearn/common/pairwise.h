#pragma once

// Distances and kernels between each row of x [N, F] and each row of `points` [M, F], as [N, M].

#include <optional>
#include <string>

#include "frontend/attr_reader.h"
#include "onnx_emit/ops.h"

namespace onnxferry::sklearn {

// By one matrix product, in float64 as scikit-learn does it. The result has x's type.
Value SquaredDistances(Value x, Value points);

// [N, M, F]: what the other metrics are made of.
Value Differences(Value x, Value points);

// "euclidean", "sqeuclidean", "manhattan", "chebyshev" or "cosine", or an alias. Refuses others.
Value Distances(Value x, Value points, const std::string& metric);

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

}  // namespace onnxferry::sklearn
