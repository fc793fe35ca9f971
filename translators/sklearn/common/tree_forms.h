#pragma once

// The two forms in which a file takes rows down trees.

#include <functional>

#include "translators/sklearn/common/forest.h"

namespace onnxferry::sklearn {

// What a leaf adds to one column of the result.
struct Vote {
  int64_t column = 0;
  double weight = 0;
};
using VoteOf = std::function<Vote(const Tree& tree, int32_t leaf)>;

// [N, columns] in x's type, from one TreeEnsemble node.
Value SumOfVotes(Value x, Grove grove, int64_t columns, const VoteOf& vote);

// It is called once for each leaf, in order.
using NumberOf = std::function<int32_t(const Tree& tree, int32_t leaf)>;

// int32[N, trees]: the number of the leaf that a row reaches in each tree, by ai.onnx alone.
Value Descend(Value x, Grove grove, const NumberOf& number);

}  // namespace onnxferry::sklearn
