#include "translators/sklearn/common/class_pairs.h"

#include "onnx_emit/layers.h"

namespace onnxferry::sklearn {
namespace {

// [classes, pairs]: 1 for the first class of a pair, and -1 for the second.
Value Signs(Builder& builder, const ClassPairs& pairs) {
  auto marks = [&](const Ints& classes) {
    const Value all = Unsqueeze(Iota(builder, pairs.classes), {1});
    return Cast(all == builder.Constant(Tensor::Vector(classes)), kFloat64);
  };
  return marks(pairs.first) - marks(pairs.second);
}

}  // namespace

ClassPairs::ClassPairs(int64_t class_count) : classes(class_count) {
  for (int64_t i = 0; i < classes; ++i) {
    for (int64_t j = i + 1; j < classes; ++j) {
      first.push_back(i);
      second.push_back(j);
    }
  }
}

// Class c starts with the votes of the c pairs in which it is second.
Value CountVotes(Value first_wins, const ClassPairs& pairs) {
  Builder& builder = first_wins.builder();
  return Linear(Cast(first_wins, kFloat64), Signs(builder, pairs),
                Cast(Iota(builder, pairs.classes), kFloat64));
}

Value VotesWithConfidence(Value first_wins, Value confidences, const ClassPairs& pairs) {
  const Value sums = Linear(confidences, Signs(confidences.builder(), pairs), {});
  return CountVotes(first_wins, pairs) + sums / (3 * (Abs(sums) + 1));
}

}  // namespace onnxferry::sklearn
