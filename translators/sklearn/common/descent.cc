#include "translators/sklearn/common/descent.h"

namespace onnxferry::sklearn {
namespace {

// The nodes of all trees, in tables that Gather reads. A leaf leads to itself.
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

Value Descend(Value x, Grove grove, const NumberOf& number) {
  Descent descent(x.dtype(), number);
  for (const Tree& tree : grove) descent.AddTree(tree);
  return descent.LeafNumbers(x);
}

}  // namespace onnxferry::sklearn
