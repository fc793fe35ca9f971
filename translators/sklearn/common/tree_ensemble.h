#pragma once

// Trees as TreeEnsemble nodes of ai.onnx.ml.

#include <functional>

#include "translators/sklearn/common/forest.h"

namespace onnxferry::sklearn {

// What a leaf adds to one column of the result.
struct Vote {
  int64_t column = 0;
  double weight = 0;
};
using VoteOf = std::function<Vote(const Tree& tree, int32_t leaf)>;

// [N, columns], from one node. It adds in `dtype`, or in the type of the forest's input if that is
// wider.
Value SumOfVotes(const Forest& forest, Grove grove, DType dtype, int64_t columns,
                 const VoteOf& vote);

}  // namespace onnxferry::sklearn
