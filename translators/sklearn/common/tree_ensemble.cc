#include "translators/sklearn/common/tree_ensemble.h"

#include <cmath>
#include <limits>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "translators/sklearn/common/arrays.h"

namespace onnxferry::sklearn {
namespace {

// What a split asks of a row: whether a column is among `members`, or without those, whether it is
// at most `threshold`.
struct Test {
  int64_t column = 0;
  double threshold = 0;
  Ints members;
  bool true_if_missing = false;
  bool true_is_left = true;
};

// A number is above `threshold` when its negative is at most this. There is none for infinity, nor
// for zero in a process that takes subnormal numbers for zero.
template <typename Float>
std::optional<double> BoundOfNegative(Float threshold) {
  const Float bound = std::nextafter(-threshold, -std::numeric_limits<Float>::infinity());
  return std::isnormal(bound) ? std::optional<double>(bound) : std::nullopt;
}

// The attributes of a TreeEnsemble, which lists splits and leaves apart. Equal leaves are one.
class EnsembleTables {
 public:
  EnsembleTables(DType dtype, std::optional<int64_t> negated_at, const VoteOf& vote)
      : dtype_(dtype), negated_at_(negated_at), vote_(vote) {}

  void AddTree(const Tree& tree) {
    const int64_t root = std::ssize(features_);
    roots_.push_back(root);
    int64_t next_split = root;
    Ints places(tree.size());
    for (int32_t node = 0; node < tree.size(); ++node) {
      places[node] = tree.is_leaf(node) ? PlaceOf(vote_(tree, node)) : next_split++;
    }
    auto add_split = [&](const Test& test, int32_t left, int32_t right) {
      const int32_t if_true = test.true_is_left ? left : right;
      const int32_t if_false = test.true_is_left ? right : left;
      AddTest(test);
      true_.Add(places[if_true], tree.is_leaf(if_true));
      false_.Add(places[if_false], tree.is_leaf(if_false));
    };
    // A tree of one leaf is written as a split that leads there both ways.
    if (tree.is_leaf(0)) add_split({}, 0, 0);
    for (int32_t node = 0; node < tree.size(); ++node) {
      if (!tree.is_leaf(node)) add_split(TestOf(tree, node), tree.left(node), tree.right(node));
    }
    SeparateLeavesOf(root);
  }

  OnnxAttributes Take(int64_t columns) && {
    OnnxAttributes attributes;
    attributes.emplace_back("n_targets", columns);
    attributes.emplace_back("tree_roots", std::move(roots_));
    attributes.emplace_back("nodes_featureids", std::move(features_));
    attributes.emplace_back("nodes_modes", Tensor::Vector(modes_));
    attributes.emplace_back("nodes_splits", Tensor::Vector(thresholds_).As(dtype_));
    attributes.emplace_back("nodes_truenodeids", std::move(true_.places));
    attributes.emplace_back("nodes_trueleafs", std::move(true_.are_leaves));
    attributes.emplace_back("nodes_falsenodeids", std::move(false_.places));
    attributes.emplace_back("nodes_falseleafs", std::move(false_.are_leaves));
    attributes.emplace_back("leaf_targetids", std::move(columns_));
    attributes.emplace_back("leaf_weights", Tensor::Vector(weights_).As(dtype_));
    if (std::ranges::count(true_if_missing_, 1) > 0) {
      attributes.emplace_back("nodes_missing_value_tracks_true", std::move(true_if_missing_));
    }
    if (!members_.empty()) {
      attributes.emplace_back("membership_values", Tensor::Vector(members_).As(dtype_));
    }
    return attributes;
  }

 private:
  static constexpr uint8_t kAtMost = 0;
  static constexpr uint8_t kMember = 6;

  struct Branches {
    Ints places;
    Ints are_leaves;
    void Add(int64_t place, bool is_leaf) {
      places.push_back(place);
      are_leaves.push_back(is_leaf);
    }
  };

  int64_t AddLeaf(Vote vote) {
    columns_.push_back(vote.column);
    weights_.push_back(vote.weight);
    return std::ssize(weights_) - 1;
  }

  int64_t PlaceOf(Vote vote) {
    const auto [entry, is_new] = leaves_.try_emplace({vote.column, vote.weight});
    if (is_new) entry->second = AddLeaf(vote);
    return entry->second;
  }

  // Where a root leads to one leaf both ways, ONNX Runtime takes the root's number for the leaf's.
  void SeparateLeavesOf(int64_t root) {
    int64_t& place = false_.places[root];
    if (true_.are_leaves[root] != 0 && false_.are_leaves[root] != 0 &&
        true_.places[root] == place) {
      place = AddLeaf({columns_[place], weights_[place]});
    }
  }

  Test TestOf(const Tree& tree, int32_t split) const {
    const int64_t column = tree.column(split);
    const double threshold = tree.threshold(split, dtype_);
    if (tree.has_categories(split)) {
      // ONNX Runtime merges one test of membership into the one before it, and forgets where NaN
      // goes. So the set is always the side that NaN does not take. It cannot load an empty set,
      // which the threshold expresses too.
      const bool left = !tree.missing_left(split);
      return {.column = column,
              .threshold = threshold,
              .members = tree.categories(split, left),
              .true_is_left = left};
    }
    if (negated_at_ && tree.defaults_left(split)) {
      const std::optional<double> bound = dtype_ == kFloat32 ? BoundOfNegative<float>(threshold)
                                                             : BoundOfNegative<double>(threshold);
      if (bound) {
        return {.column = *negated_at_ + column, .threshold = *bound, .true_is_left = false};
      }
    }
    return {.column = column, .threshold = threshold, .true_if_missing = tree.missing_left(split)};
  }

  void AddTest(const Test& test) {
    features_.push_back(test.column);
    modes_.push_back(test.members.empty() ? kAtMost : kMember);
    thresholds_.push_back(test.threshold);
    true_if_missing_.push_back(test.true_if_missing);
    if (test.members.empty()) return;
    members_.insert(members_.end(), test.members.begin(), test.members.end());
    members_.push_back(std::nan(""));
  }

  DType dtype_;
  std::optional<int64_t> negated_at_;
  const VoteOf& vote_;
  Ints roots_;
  Ints features_;
  std::vector<uint8_t> modes_;
  std::vector<double> thresholds_;
  std::vector<double> members_;
  Ints true_if_missing_;
  Branches true_;
  Branches false_;
  Ints columns_;
  std::vector<double> weights_;
  absl::flat_hash_map<std::pair<int64_t, double>, int64_t> leaves_;
};

}  // namespace

// ONNX Runtime lays the false branch next to its split, and is fastest when that is the usual way,
// all splits compare alike, and NaN needs no test of its own. scikit-learn's default way is NaN's,
// and the usual one unless it was fitted with NaN. So where that is left, the split tests -x.
Value SumOfVotes(const Forest& forest, Grove grove, DType dtype, int64_t columns,
                 const VoteOf& vote) {
  const Value x = Cast(forest.input(), Promoted(forest.input().dtype(), dtype));
  EnsembleTables tables(x.dtype(), forest.negated_at(), vote);
  for (const Tree& tree : grove) tables.AddTree(tree);
  return Emit("ai.onnx.ml.TreeEnsemble", {x}, std::move(tables).Take(columns),
              Sizes{x.size(0), columns});
}

}  // namespace onnxferry::sklearn
