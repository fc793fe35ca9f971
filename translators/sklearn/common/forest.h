#pragma once

// Decision trees, read in place from scikit-learn's own tables of nodes.

#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "frontend/attr_reader.h"
#include "onnx_emit/ops.h"

namespace onnxferry::sklearn {

struct ForestAttrs {
  Tensors nodes;  // For each tree, uint8[nodes, bytes]: one record for each node, the root first.

  // Where a record has its fields. Of an integer, the low 32 bits are read.
  int64_t left_at = 0;  // Children are not above 0 in a leaf.
  int64_t right_at = 0;
  int64_t feature_at = 0;
  int64_t threshold_at = 0;      // float64. A row goes left if it is at most this.
  int64_t defaults_left_at = 0;  // A byte.
  std::optional<int64_t> has_categories_at;
  int64_t category_set_at = 0;  // The node's row in `category_bits`.

  Tensors category_bits;     // For each tree, uint32[sets, 8]: which of the codes go left.
  Ints category_counts;      // How many codes each of the first features has.
  Tensors columns;           // For each tree, the input's column for each feature, if they differ.
  bool rounds_input = true;  // To float32.
  bool takes_nan = true;
  void Read(AttrReader& read);
};

// A checked view of one tree. Children come after their parent.
class Tree {
 public:
  static constexpr int kCategories = 256;

  Tree(const ForestAttrs& attrs, int64_t index);

  int64_t index() const { return index_; }
  int32_t size() const { return size_; }
  int64_t columns_read() const { return columns_read_; }

  bool is_leaf(int32_t node) const { return left(node) <= 0; }
  int32_t left(int32_t node) const { return Field<int32_t>(node, attrs_->left_at); }
  int32_t right(int32_t node) const { return Field<int32_t>(node, attrs_->right_at); }
  int32_t column(int32_t node) const {
    return columns_.empty() ? feature(node) : columns_[feature(node)];
  }
  // The way that NaN went in training, or if there was none, the way that most rows went.
  bool defaults_left(int32_t node) const { return Flag(node, attrs_->defaults_left_at); }
  bool missing_left(int32_t node) const { return attrs_->takes_nan && defaults_left(node); }
  // A threshold that `dtype` holds, and that sends each of its values the same way as the tree's.
  // In a split on categories, it lies below every code.
  double threshold(int32_t node, DType dtype) const;
  bool has_categories(int32_t node) const { return Flag(node, attrs_->has_categories_at); }
  // The codes that go one way. Any other node than a split on categories has none.
  Ints categories(int32_t node, bool going_left) const;

 private:
  template <typename T>
  T Field(int32_t node, int64_t at) const {
    T field;
    std::memcpy(&field, records_ + node * record_bytes_ + at, sizeof field);
    return field;
  }
  bool Flag(int32_t node, std::optional<int64_t> at) const {
    return at && Field<uint8_t>(node, *at) != 0;
  }
  int32_t feature(int32_t node) const { return Field<int32_t>(node, attrs_->feature_at); }
  uint32_t category_set(int32_t node) const {
    return Field<uint32_t>(node, attrs_->category_set_at);
  }
  bool IsSound(int32_t split) const;

  const ForestAttrs* attrs_;
  int64_t index_;
  const uint8_t* records_;
  int64_t record_bytes_;
  int32_t size_;
  std::vector<int32_t> columns_;
  std::span<const uint32_t> category_bits_;
  int64_t columns_read_ = 0;
};

// Some of a forest's trees, in order.
using Grove = std::span<const Tree>;

int64_t CountNodes(Grove grove);

class Forest {
 public:
  Forest(Value x, const ForestAttrs& attrs);

  Grove trees() const { return trees_; }
  // x as the trees see it, in float32 or float64.
  Value input() const { return input_; }
  // From this column on, if any, the input has the negatives of the features.
  std::optional<int64_t> negated_at() const { return negated_at_; }
  // Whether the trees become TreeEnsemble nodes, or a descent made of ai.onnx operators alone.
  bool uses_ensembles() const { return uses_ensembles_; }

  // `rows` is int64[N, 1].
  void TakeRows(Value rows) { input_ = GatherND(input_, rows); }

 private:
  std::vector<Tree> trees_;
  Value input_;
  std::optional<int64_t> negated_at_;
  bool uses_ensembles_;
};

}  // namespace onnxferry::sklearn
