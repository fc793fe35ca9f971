// Ensembles of decision trees.

#include <array>
#include <cmath>

#include "runtime_check/kernels/parallel.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

enum class Mode : uint8_t { kAtMost, kBelow, kAtLeast, kAbove, kEqual, kNotEqual, kMember };

// Values of aggregate_function.
constexpr int64_t kAverage = 0;
constexpr int64_t kSum = 1;

constexpr int64_t kCostPerTree = 100;

struct Split {
  double threshold = 0;
  int32_t feature = 0;
  std::array<int32_t, 2> next{};  // If false, and if true. Leaf i is ~i.
  int32_t set = 0;
  Mode mode = Mode::kAtMost;
  bool true_if_missing = false;
};

int32_t Index(int64_t index, size_t count, const char* what) {
  Require(index >= 0 && index < count, what, " ", index, " is out of range");
  return static_cast<int32_t>(index);
}

// Runtimes read other values differently.
bool IsSet(int64_t flag) { return Index(flag, 2, "flag") == 1; }

class Ensemble {
 public:
  Ensemble(const OnnxNode& node, int64_t features, int64_t targets)
      : roots_(node.Get<Ints>("tree_roots")),
        targets_(node.Get<Ints>("leaf_targetids")),
        weights_(node.Get<Tensor>("leaf_weights").ToVector<double>()) {
    Require(weights_.size() == targets_.size(), "the leaves' attributes differ in length");
    for (int64_t target : targets_) Index(target, targets, "target");
    ReadSets(node);
    ReadSplits(node, features);
    for (int64_t root : roots_) Index(root, splits_.size(), "root");
  }

  const Ints& roots() const { return roots_; }

  // The target and the weight of the leaf that the row reaches.
  std::pair<int64_t, double> Descend(int32_t at, const double* row) const {
    for (size_t steps = 0; at >= 0; ++steps) {
      if (steps == splits_.size()) Reject("a tree has a cycle");
      const Split& split = splits_[at];
      at = split.next[Holds(split, row[split.feature])];
    }
    return {targets_[~at], weights_[~at]};
  }

 private:
  bool Holds(const Split& split, double x) const {
    if (std::isnan(x)) return split.true_if_missing;
    if (split.mode == Mode::kAtMost) return x <= split.threshold;
    switch (split.mode) {
      case Mode::kBelow:
        return x < split.threshold;
      case Mode::kAtLeast:
        return x >= split.threshold;
      case Mode::kAbove:
        return x > split.threshold;
      case Mode::kEqual:
        return x == split.threshold;
      case Mode::kNotEqual:
        return x != split.threshold;
      default:
        return std::ranges::binary_search(sets_[split.set], x);
    }
  }

  void ReadSets(const OnnxNode& node) {
    const auto* members = node.Find<Tensor>("membership_values");
    if (!members) return;
    sets_.emplace_back();
    for (double member : members->ToVector<double>()) {
      if (std::isnan(member)) {
        sets_.emplace_back();
      } else {
        sets_.back().push_back(member);
      }
    }
    for (std::vector<double>& set : sets_) std::ranges::sort(set);
  }

  void ReadSplits(const OnnxNode& node, int64_t features) {
    const std::vector<double> thresholds = node.Get<Tensor>("nodes_splits").ToVector<double>();
    const std::span<const uint8_t> modes = node.Get<Tensor>("nodes_modes").values<uint8_t>();
    Require(modes.size() == thresholds.size(), "nodes_modes and nodes_splits differ in length");
    auto column = [&](const char* name) {
      const std::span<const int64_t> values = node.Get<Ints>(name);
      Require(values.size() == modes.size(), name, " and nodes_modes differ in length");
      return values;
    };
    const auto feature = column("nodes_featureids");
    const std::array next = {column("nodes_falsenodeids"), column("nodes_truenodeids")};
    const std::array is_leaf = {column("nodes_falseleafs"), column("nodes_trueleafs")};
    constexpr char kMissing[] = "nodes_missing_value_tracks_true";
    const auto missing = node.Find<Ints>(kMissing) ? column(kMissing) : std::span<const int64_t>();

    splits_.resize(modes.size());
    int64_t sets = 0;
    for (size_t i = 0; i < splits_.size(); ++i) {
      Split& split = splits_[i];
      split.threshold = thresholds[i];
      split.feature = Index(feature[i], features, "feature");
      split.mode = static_cast<Mode>(Index(modes[i], static_cast<int>(Mode::kMember) + 1, "mode"));
      split.true_if_missing = !missing.empty() && IsSet(missing[i]);
      if (split.mode == Mode::kMember) split.set = Index(sets++, sets_.size(), "set of members");
      for (const int side : {0, 1}) {
        split.next[side] = IsSet(is_leaf[side][i]) ? ~Index(next[side][i], weights_.size(), "leaf")
                                                   : Index(next[side][i], splits_.size(), "node");
      }
    }
  }

  const Ints& roots_;
  const Ints& targets_;
  std::vector<double> weights_;
  std::vector<std::vector<double>> sets_;
  std::vector<Split> splits_;
};

Tensor TreeEnsemble(const OpCall& call) {
  const Tensor& input = call.input(0);
  Require(input.rank() == 2 && IsFloat(input.dtype()), "the input must be a matrix of floats");
  const int64_t aggregate = call.Int("aggregate_function", kSum);
  if (aggregate != kSum && aggregate != kAverage) {
    Refuse("only sums and averages of trees are supported");
  }
  if (call.Int("post_transform", 0) != 0) Refuse("post_transform is not supported");

  const int64_t features = input.size(1);
  const int64_t targets = call.Int("n_targets");
  Tensor result = Tensor::Zeros(kFloat64, {input.size(0), targets});
  const Ensemble ensemble(call.node, features, targets);
  const int64_t trees = std::ssize(ensemble.roots());
  const Tensor wide = input.As(kFloat64);
  const double* x = wide.values<double>().data();
  const std::span<double> sums = result.mutable_values<double>();
  kernels::ParallelFor(input.size(0), trees * kCostPerTree, [&](int64_t begin, int64_t end) {
    for (const int64_t root : ensemble.roots()) {
      for (int64_t row = begin; row < end; ++row) {
        const auto [target, weight] = ensemble.Descend(root, x + row * features);
        sums[row * targets + target] += weight;
      }
    }
  });
  if (aggregate == kAverage) {
    for (double& sum : sums) sum /= trees;
  }
  return result.As(input.dtype());
}

constexpr OnnxOp kOps[] = {{"ai.onnx.ml.TreeEnsemble", TreeEnsemble}};

}  // namespace

std::span<const OnnxOp> TreesOps() { return kOps; }

}  // namespace onnxferry::ops
