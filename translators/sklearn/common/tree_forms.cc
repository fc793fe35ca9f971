#include "translators/sklearn/common/tree_forms.h"

#include <cmath>

#include "absl/container/flat_hash_map.h"

namespace onnxferry::sklearn {
namespace {

// The attributes of a TreeEnsemble, which lists splits and leaves apart. Equal leaves are one.
class EnsembleTables {
 public:
  EnsembleTables(DType dtype, const VoteOf& vote) : dtype_(dtype), vote_(vote) {}

  void AddTree(const Tree& tree) {
    const int64_t root = std::ssize(features_);
    roots_.push_back(root);
    int64_t next_split = root;
    Ints places(tree.size());
    for (int32_t node = 0; node < tree.size(); ++node) {
      places[node] = tree.is_leaf(node) ? PlaceOf(vote_(tree, node)) : next_split++;
    }
    auto add_branches = [&](int32_t if_true, int32_t if_false) {
      true_.Add(places[if_true], tree.is_leaf(if_true));
      false_.Add(places[if_false], tree.is_leaf(if_false));
    };
    // A tree of one leaf is written as a split that leads there both ways.
    if (tree.is_leaf(0)) {
      AddTest(0, kAtMost, 0, false);
      add_branches(0, 0);
    }
    for (int32_t node = 0; node < tree.size(); ++node) {
      if (tree.is_leaf(node)) continue;
      // ONNX Runtime merges one test of membership into the one before it, and forgets where NaN
      // goes. So the set is always the side that NaN does not take.
      const bool tests_left = !(tree.has_categories(node) && tree.missing_left(node));
      AddTestOf(tree, node, tests_left);
      const int32_t left = tree.left(node);
      const int32_t right = tree.right(node);
      add_branches(tests_left ? left : right, tests_left ? right : left);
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

  void AddTest(int64_t feature, uint8_t mode, double threshold, bool true_if_missing) {
    features_.push_back(feature);
    modes_.push_back(mode);
    thresholds_.push_back(threshold);
    true_if_missing_.push_back(true_if_missing);
  }

  void AddTestOf(const Tree& tree, int32_t node, bool tests_left) {
    // ONNX Runtime cannot load an empty set, which the threshold expresses too.
    const Ints members = tree.categories(node, tests_left);
    AddTest(tree.column(node), members.empty() ? kAtMost : kMember, tree.threshold(node, dtype_),
            tests_left && tree.missing_left(node));
    if (members.empty()) return;
    members_.insert(members_.end(), members.begin(), members.end());
    members_.push_back(std::nan(""));
  }

  DType dtype_;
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

// Takes every row down every tree at once, a level at a time. A leaf leads to itself.
class Descent {
 public:
  Descent(DType dtype, const NumberOf& number) : dtype_(dtype), number_(number) {}

  void AddTree(const Tree& tree) {
    const auto root = static_cast<int32_t>(features_.size());
    roots_.push_back(root);
    std::vector<int> depths(tree.size());
    for (int32_t node = 0; node < tree.size(); ++node) {
      const bool is_leaf = tree.is_leaf(node);
      numbers_.push_back(is_leaf ? number_(tree, node) : 0);
      features_.push_back(is_leaf ? 0 : tree.column(node));
      thresholds_.push_back(is_leaf ? 0 : tree.threshold(node, dtype_));
      missing_left_.push_back(!is_leaf && tree.missing_left(node));
      left_.push_back(root + (is_leaf ? node : tree.left(node)));
      right_.push_back(root + (is_leaf ? node : tree.right(node)));
      AddCategories(tree.categories(node, /*going_left=*/true));
      if (!is_leaf) depths[tree.left(node)] = depths[tree.right(node)] = depths[node] + 1;
    }
    depth_ = std::max(depth_, std::ranges::max(depths));
  }

  Value LeafNumbers(Value x) const {
    Builder& builder = x.builder();
    auto table = [&](const auto& column) { return builder.Constant(Tensor::Vector(column)); };
    const Value features = table(features_);
    const Value thresholds = builder.Constant(Tensor::Vector(thresholds_).As(dtype_));
    const Value missing_left = table(missing_left_);
    const Value set_starts = table(set_starts_);
    const Value members = table(members_);
    const Value left = table(left_);
    const Value right = table(right_);
    const bool routes_nan = std::count(missing_left_.begin(), missing_left_.end(), true) > 0;

    Value node = Expand(table(roots_), {x.size(0), std::ssize(roots_)});
    for (int level = 0; level < depth_; ++level) {
      const Value cell = GatherElements(x, Gather(features, node), 1);
      Value goes_left = cell <= Gather(thresholds, node);
      if (members_.size() > Tree::kCategories) {
        const Value is_code = (cell >= 0) & (cell < Tree::kCategories);
        const Value code = Cast(Where(is_code, cell, 0), kInt32);
        goes_left = goes_left | (is_code & Gather(members, Gather(set_starts, node) + code));
      }
      if (routes_nan) goes_left = goes_left | (IsNaN(cell) & Gather(missing_left, node));
      node = Where(goes_left, Gather(left, node), Gather(right, node));
    }
    return Gather(table(numbers_), node);
  }

 private:
  void AddCategories(const Ints& codes) {
    set_starts_.push_back(codes.empty() ? 0 : static_cast<int32_t>(members_.size()));
    if (!codes.empty()) members_.resize(members_.size() + Tree::kCategories);
    for (const int64_t code : codes) members_[set_starts_.back() + code] = true;
  }

  DType dtype_;
  const NumberOf& number_;
  int depth_ = 0;
  std::vector<int32_t> roots_;
  std::vector<int32_t> numbers_;
  std::vector<int32_t> features_;
  std::vector<double> thresholds_;
  std::vector<bool> missing_left_;
  std::vector<int32_t> set_starts_;
  std::vector<bool> members_ = std::vector<bool>(Tree::kCategories);  // The first set is empty.
  std::vector<int32_t> left_;
  std::vector<int32_t> right_;
};

}  // namespace

Value SumOfVotes(Value x, Grove grove, int64_t columns, const VoteOf& vote) {
  EnsembleTables tables(x.dtype(), vote);
  for (const Tree& tree : grove) tables.AddTree(tree);
  return Emit("ai.onnx.ml.TreeEnsemble", {x}, std::move(tables).Take(columns),
              Sizes{x.size(0), columns});
}

Value Descend(Value x, Grove grove, const NumberOf& number) {
  Descent descent(x.dtype(), number);
  for (const Tree& tree : grove) descent.AddTree(tree);
  return descent.LeafNumbers(x);
}

}  // namespace onnxferry::sklearn
