// The two tree operators that TreeEnsemble replaced. They list leaves among the nodes, and name
// each node by its tree and its id.

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime_check/onnx/classifier.h"

namespace onnxferry::ops {
namespace {

bool Holds(const std::string& mode, double x, double threshold) {
  if (mode == "BRANCH_LEQ") return x <= threshold;
  if (mode == "BRANCH_LT") return x < threshold;
  if (mode == "BRANCH_GTE") return x >= threshold;
  if (mode == "BRANCH_GT") return x > threshold;
  if (mode == "BRANCH_EQ") return x == threshold;
  Require(mode == "BRANCH_NEQ", "there is no mode ", mode);
  return x != threshold;
}

// An attribute of floats, or its twin that may hold doubles.
std::vector<double> Numbers(const OnnxNode& node, const std::string& name) {
  const auto* tensor = node.Find<Tensor>(name + "_as_tensor");
  return (tensor ? *tensor : Tensor::Vector(node.Get(name, Floats()))).ToVector<double>();
}

class Forest {
 public:
  // The attributes of the leaves' weights start with `prefix`.
  Forest(const OnnxNode& node, const std::string& prefix)
      : modes_(node.Get<Strings>("nodes_modes")),
        trees_(node.Get<Ints>("nodes_treeids")),
        features_(node.Get<Ints>("nodes_featureids")),
        if_true_(node.Get<Ints>("nodes_truenodeids")),
        if_false_(node.Get<Ints>("nodes_falsenodeids")),
        true_if_missing_(node.Get("nodes_missing_value_tracks_true", Ints(modes_.size()))),
        thresholds_(Numbers(node, "nodes_values")),
        targets_(node.Get<Ints>(prefix + "_ids")),
        weights_(Numbers(node, prefix + "_weights")),
        weights_at_(modes_.size()) {
    const Ints& ids = node.Get<Ints>("nodes_nodeids");
    for (size_t size : {ids.size(), trees_.size(), features_.size(), if_true_.size(),
                        if_false_.size(), true_if_missing_.size(), thresholds_.size()}) {
      Require(size == modes_.size(), "the nodes' attributes differ in length");
    }
    for (size_t i = 0; i < ids.size(); ++i) {
      positions_[{trees_[i], ids[i]}] = i;
      if (i == 0 || trees_[i] != trees_[i - 1]) roots_.push_back(i);
    }
    const Ints& leaf_trees = node.Get<Ints>(prefix + "_treeids");
    const Ints& leaves = node.Get<Ints>(prefix + "_nodeids");
    for (size_t size : {leaf_trees.size(), leaves.size(), targets_.size()}) {
      Require(size == weights_.size(), "the leaves' attributes differ in length");
    }
    for (size_t i = 0; i < leaves.size(); ++i) {
      weights_at_[Position(leaf_trees[i], leaves[i])].push_back(i);
    }
  }

  size_t tree_count() const { return roots_.size(); }
  bool has_one_target() const { return std::ranges::count(targets_, 0) == std::ssize(targets_); }
  bool has_negative_weights() const {
    return std::ranges::any_of(weights_, [](double weight) { return weight < 0; });
  }

  Tensor Sums(const Tensor& x, int64_t width) const {
    for (int64_t target : targets_) Require(target >= 0 && target < width, "no target ", target);
    Tensor result = Tensor::Zeros(kFloat64, {x.size(0), width});
    const std::span<double> sums = result.mutable_values<double>();
    for (int64_t row = 0; row < x.size(0); ++row) {
      const auto values = x.values<double>().subspan(row * x.size(1), x.size(1));
      for (size_t root : roots_) {
        for (size_t i : weights_at_[LeafOf(root, values)]) {
          sums[row * width + targets_[i]] += weights_[i];
        }
      }
    }
    return result;
  }

 private:
  size_t Position(int64_t tree, int64_t id) const {
    const auto found = positions_.find({tree, id});
    Require(found != positions_.end(), "tree ", tree, " has no node ", id);
    return found->second;
  }

  size_t LeafOf(size_t at, std::span<const double> row) const {
    for (size_t steps = 0; modes_[at] != "LEAF"; ++steps) {
      Require(steps < modes_.size(), "a tree has a cycle");
      Require(features_[at] >= 0 && features_[at] < row.size(), "no feature ", features_[at]);
      const double x = row[features_[at]];
      const bool holds =
          Holds(modes_[at], x, thresholds_[at]) || (std::isnan(x) && true_if_missing_[at] != 0);
      at = Position(trees_[at], holds ? if_true_[at] : if_false_[at]);
    }
    return at;
  }

  const Strings& modes_;
  const Ints& trees_;
  const Ints& features_;
  const Ints& if_true_;
  const Ints& if_false_;
  Ints true_if_missing_;
  std::vector<double> thresholds_;
  const Ints& targets_;
  std::vector<double> weights_;
  std::vector<std::vector<size_t>> weights_at_;
  std::map<std::pair<int64_t, int64_t>, size_t> positions_;
  std::vector<size_t> roots_;
};

Tensor Scores(const OpCall& call, const Forest& forest, int64_t width) {
  const std::string aggregate = call.String("aggregate_function", "SUM");
  if (aggregate != "SUM" && aggregate != "AVERAGE") {
    Refuse("only sums and averages of trees are supported");
  }
  const std::vector<double> bases = Numbers(call.node, "base_values");
  if (!bases.empty() && bases.size() != width) {
    Refuse("base_values must have one number for each sum");
  }
  Tensor scores = forest.Sums(FeatureRows(call), width);
  const double divisor = aggregate == "SUM" ? 1 : forest.tree_count();
  size_t element = 0;
  for (double& sum : scores.mutable_values<double>()) {
    sum = sum / divisor + (bases.empty() ? 0 : bases[element++ % width]);
  }
  return scores;
}

Tensor TreeEnsembleRegressor(const OpCall& call) {
  Require(call.Int("n_targets") > 0, "n_targets must be positive");
  return PostTransformed(call, Scores(call, Forest(call.node, "target"), call.Int("n_targets")));
}

Tensors TreeEnsembleClassifier(const OpCall& call) {
  const Forest forest(call.node, "class");
  const Tensor labels = ClassLabels(call, "classlabels_int64s");
  if (labels.count() != 2 || !forest.has_one_target()) {
    return Classified(call, labels, Scores(call, forest, labels.count()));
  }
  // The specification is silent on one sum for two classes. Runtimes guess from the weights whether
  // it is a probability or a margin.
  const double both = forest.has_negative_weights() ? 0 : 1;
  return Classified(call, labels, ForBothClasses(Scores(call, forest, 1), both));
}

constexpr OnnxOp kOps[] = {
    {"ai.onnx.ml.TreeEnsembleClassifier", TreeEnsembleClassifier},
    {"ai.onnx.ml.TreeEnsembleRegressor", TreeEnsembleRegressor},
};

}  // namespace

std::span<const OnnxOp> OlderTreesOps() { return kOps; }

}  // namespace onnxferry::ops
