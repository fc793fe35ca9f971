#include "runtime_check/onnx/classifier.h"

#include <algorithm>

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/indexing.h"

namespace onnxferry::ops {

Tensor FeatureRows(const OpCall& call) {
  const Tensor& x = call.input(0);
  Require(x.rank() == 1 || x.rank() == 2, "the input must be a row or a matrix");
  return x.As(kFloat64).Reshaped({x.rank() == 1 ? 1 : x.size(0), x.size(-1)});
}

Tensor PostTransformed(const OpCall& call, const Tensor& scores) {
  const std::string transform = call.String("post_transform", "NONE");
  if (transform == "LOGISTIC") return kernels::Sigmoid(scores).As(kFloat32);
  if (transform == "SOFTMAX") return kernels::Softmax(scores, 1).As(kFloat32);
  if (transform != "NONE") Refuse("post_transform ", transform, " is not supported");
  return scores.As(kFloat32);
}

Tensor ClassLabels(const OpCall& call, std::string_view ints_attribute) {
  const auto* strings = call.node.Find<Strings>("classlabels_strings");
  return strings ? Tensor::Vector(*strings) : Tensor::Vector(call.node.Get<Ints>(ints_attribute));
}

Tensors Classified(const OpCall& call, const Tensor& labels, const Tensor& scores) {
  const int64_t classes = scores.size(1);
  Require(classes > 0 && classes == labels.count(), "there are ", labels.count(), " labels for ",
          classes, " scores");
  Ints winners;
  for (int64_t row = 0; row < scores.size(0); ++row) {
    const auto values = scores.values<double>().subspan(row * classes, classes);
    winners.push_back(std::ranges::max_element(values) - values.begin());
  }
  return {kernels::Gather(labels, Tensor::Vector(winners), 0), PostTransformed(call, scores)};
}

Tensor ForBothClasses(const Tensor& scores, double sum) {
  std::vector<double> both;
  for (double score : scores.values<double>()) both.insert(both.end(), {sum - score, score});
  return Tensor::Of({scores.count(), 2}, both);
}

}  // namespace onnxferry::ops
