#include "translators/sklearn/common/forest.h"

#include "translators/sklearn/common/arrays.h"

namespace onnxferry::sklearn {
namespace {

constexpr int kBitsPerWord = 32;
constexpr size_t kWordsPerSet = Tree::kCategories / kBitsPerWord;

// A TreeEnsemble's tables are attributes, which must fit into protobuf's 2 GiB at up to 20 bytes a
// node. Those of a descent are weights, which can go to an external file.
constexpr int64_t kMostEnsembleNodes = 100'000'000;

}  // namespace

void ForestAttrs::Read(AttrReader& read) {
  read.Numbered("nodes", nodes).Numbered("category_bits", category_bits);
  read.Numbered("columns", columns)("rounds_input", rounds_input)("takes_nan", takes_nan);
  read.Required("left_at", left_at).Required("right_at", right_at);
  read.Required("feature_at", feature_at).Required("threshold_at", threshold_at);
  read.Required("defaults_left_at", defaults_left_at)("has_categories_at", has_categories_at);
  read("category_set_at", category_set_at)("category_counts", category_counts);
}

Tree::Tree(const ForestAttrs& attrs, int64_t index)
    : attrs_(&attrs),
      index_(index),
      records_(attrs.nodes[index].values<uint8_t>().data()),
      record_bytes_(attrs.nodes[index].size(1)),
      size_(static_cast<int32_t>(attrs.nodes[index].size(0))) {
  Require(size_ > 0, "tree ", index, " has no nodes");
  if (!attrs.columns.empty()) columns_ = attrs.columns.at(index).ToVector<int32_t>();
  if (attrs.has_categories_at) category_bits_ = attrs.category_bits.at(index).values<uint32_t>();
  for (int32_t node = 0; node < size_; ++node) {
    if (is_leaf(node)) continue;
    if (!IsSound(node)) Reject("node ", node, " of tree ", index, " is damaged");
    columns_read_ = std::max<int64_t>(columns_read_, column(node) + int64_t{1});
  }
}

bool Tree::IsSound(int32_t split) const {
  auto follows = [&](int32_t child) { return child > split && child < size_; };
  auto has_set = [&] {
    return category_set(split) < category_bits_.size() / kWordsPerSet &&
           feature(split) < std::ssize(attrs_->category_counts);
  };
  return follows(left(split)) && follows(right(split)) && feature(split) >= 0 &&
         (columns_.empty() || feature(split) < std::ssize(columns_)) &&
         (!has_categories(split) || has_set());
}

double Tree::threshold(int32_t node, DType dtype) const {
  if (has_categories(node)) return -kInfinity;
  const auto exact = Field<double>(node, attrs_->threshold_at);
  return dtype == kFloat64 ? exact : RoundedDown(exact);
}

Ints Tree::categories(int32_t node, bool going_left) const {
  Ints codes;
  if (is_leaf(node) || !has_categories(node)) return codes;
  const auto words = category_bits_.subspan(category_set(node) * kWordsPerSet, kWordsPerSet);
  const int64_t count = std::min<int64_t>(kCategories, attrs_->category_counts[feature(node)]);
  for (int64_t code = 0; code < count; ++code) {
    const bool goes_left = (words[code / kBitsPerWord] >> (code % kBitsPerWord) & 1) != 0;
    if (goes_left == going_left) codes.push_back(code);
  }
  return codes;
}

int64_t CountNodes(Grove grove) {
  int64_t nodes = 0;
  for (const Tree& tree : grove) nodes += tree.size();
  return nodes;
}

Forest::Forest(Value x, const ForestAttrs& attrs) {
  Require(!attrs.nodes.empty(), "there are no trees");
  RequireRank(x, 2, "the input");
  int64_t columns = 0;
  for (int64_t index = 0; index < std::ssize(attrs.nodes); ++index) {
    columns = std::max(columns, trees_.emplace_back(attrs, index).columns_read());
  }
  RequireAtLeast(x.size(1), columns, "the number of features");
  input_ = Cast(x, attrs.rounds_input || x.dtype() == kFloat32 ? kFloat32 : kFloat64);
  uses_ensembles_ = x.builder().options().use_ml_domain && CountNodes(trees_) <= kMostEnsembleNodes;
  // Negating a column costs less than one tree gains.
  if (uses_ensembles_ && x.size(1).number() <= std::ssize(trees_)) {
    negated_at_ = x.size(1).number();
    input_ = Concat({input_, -input_}, 1);
  }
}

}  // namespace onnxferry::sklearn
