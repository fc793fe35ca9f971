// Linear models and preprocessing from ai.onnx.ml. Only other exporters write these.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime_check/kernels/indexing.h"
#include "runtime_check/onnx/classifier.h"

namespace onnxferry::ops {
namespace {

// A list that has one number for all columns, or one for each.
class ByColumn {
 public:
  ByColumn(Floats numbers, const Tensor& x) : numbers_(std::move(numbers)) {
    Require(numbers_.size() == 1 || (x.rank() > 0 && numbers_.size() == x.size(-1)), "there are ",
            numbers_.size(), " numbers for the columns of ", ToString(x.type()));
  }
  float At(size_t element) const { return numbers_[element % numbers_.size()]; }

 private:
  Floats numbers_;
};

Tensor LinearScores(const OpCall& call) {
  const Tensor x = FeatureRows(call);
  const int64_t features = x.size(1);
  const Floats& weights = call.node.Get<Floats>("coefficients");
  Require(features > 0 && weights.size() % features == 0, "the coefficients do not fit the input");
  const int64_t outputs = std::ssize(weights) / features;
  const Floats intercepts = call.node.Get("intercepts", Floats(outputs));
  Require(intercepts.size() == outputs, "the intercepts do not fit the coefficients");
  std::vector<double> scores;
  for (int64_t row = 0; row < x.size(0); ++row) {
    const auto values = x.values<double>().subspan(row * features, features);
    for (int64_t i = 0; i < outputs; ++i) {
      scores.push_back(std::inner_product(values.begin(), values.end(), &weights[i * features],
                                          double{intercepts[i]}));
    }
  }
  return Tensor::Of({x.size(0), outputs}, scores);
}

Tensor LinearRegressor(const OpCall& call) { return PostTransformed(call, LinearScores(call)); }

Tensors LinearClassifier(const OpCall& call) {
  const Tensor scores = LinearScores(call);
  return Classified(call, ClassLabels(call, "classlabels_ints"),
                    scores.size(1) == 1 ? ForBothClasses(scores, 0) : scores);
}

Tensor Scaler(const OpCall& call) {
  Tensor x = call.input(0).As(kFloat32).Clone();
  const ByColumn offset(call.node.Get("offset", Floats{0}), x);
  const ByColumn scale(call.node.Get("scale", Floats{1}), x);
  const std::span<float> all = x.mutable_values<float>();
  for (size_t i = 0; i < all.size(); ++i) all[i] = (all[i] - offset.At(i)) * scale.At(i);
  return x;
}

Tensor Imputer(const OpCall& call) {
  if (call.input(0).dtype() != kFloat32) Refuse("only float32 is supported");
  Tensor x = call.input(0).Clone();
  const ByColumn imputed(call.node.Get<Floats>("imputed_value_floats"), x);
  const float replaced = call.Float("replaced_value_float", 0);
  const std::span<float> all = x.mutable_values<float>();
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i] == replaced || (std::isnan(all[i]) && std::isnan(replaced))) all[i] = imputed.At(i);
  }
  return x;
}

Tensor Normalizer(const OpCall& call) {
  const std::string norm = call.String("norm", "MAX");
  Require(norm == "MAX" || norm == "L1" || norm == "L2", "there is no norm ", norm);
  Tensor x = FeatureRows(call).Clone();
  const std::span<double> all = x.mutable_values<double>();
  for (size_t at = 0; at < all.size(); at += x.size(1)) {
    const std::span<double> row = all.subspan(at, x.size(1));
    double sum = 0;
    for (double value : row) sum += norm == "L1" ? std::abs(value) : value * value;
    const double size = norm == "MAX" ? std::ranges::max(row) : norm == "L1" ? sum : std::sqrt(sum);
    for (double& value : row) value /= size == 0 ? 1 : size;
  }
  return x.As(kFloat32).Reshaped(call.input(0).shape());
}

template <typename T>
Tensor OneHot(const Tensor& x, const std::vector<T>& categories, bool unknown_is_zeros) {
  Floats result;
  for (const T& value : x.ToVector<T>()) {
    Require(unknown_is_zeros || std::ranges::count(categories, value), "unknown category ", value);
    for (const T& category : categories) result.push_back(value == category);
  }
  Shape shape = x.shape();
  shape.push_back(std::ssize(categories));
  return Tensor::Of(shape, result);
}

Tensor OneHotEncoder(const OpCall& call) {
  const Tensor& x = call.input(0);
  const bool zeros = call.Flag("zeros", true);
  return x.dtype() == kString ? OneHot(x, call.node.Get<Strings>("cats_strings"), zeros)
                              : OneHot(x, call.node.Get<Ints>("cats_int64s"), zeros);
}

Tensor ArrayFeatureExtractor(const OpCall& call) {
  const Tensor& x = call.input(0);
  Require(x.rank() > 0, "the input must not be a scalar");
  const Tensor rows = x.rank() == 1 ? x.Reshaped({1, x.count()}) : x;
  return kernels::Gather(rows, call.input(1).Reshaped({call.input(1).count()}), rows.rank() - 1);
}

template <typename T>
Tensor SortingOrder(std::span<const T> keys) {
  Ints order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int64_t i) { return keys[i]; });
  return Tensor::Vector(order);
}

// We have no maps. A list of them is a matrix here, with its columns in the order of the keys.
Tensor ZipMap(const OpCall& call) {
  const Tensor keys = ClassLabels(call, "classlabels_int64s");
  const Tensor scores = FeatureRows(call).As(kFloat32);
  Require(scores.size(1) == keys.count(), "the labels do not fit the scores");
  const Tensor order = keys.dtype() == kString ? SortingOrder(keys.values<std::string>())
                                               : SortingOrder(keys.values<int64_t>());
  return kernels::Gather(scores, order, 1);
}

constexpr OnnxOp kOps[] = {
    {"ai.onnx.ml.ArrayFeatureExtractor", ArrayFeatureExtractor},
    {"ai.onnx.ml.Imputer", Imputer},
    {"ai.onnx.ml.LinearClassifier", LinearClassifier},
    {"ai.onnx.ml.LinearRegressor", LinearRegressor},
    {"ai.onnx.ml.Normalizer", Normalizer},
    {"ai.onnx.ml.OneHotEncoder", OneHotEncoder},
    {"ai.onnx.ml.Scaler", Scaler},
    {"ai.onnx.ml.ZipMap", ZipMap},
};

}  // namespace

std::span<const OnnxOp> ClassicalOps() { return kOps; }

}  // namespace onnxferry::ops
