#pragma once

// Classifiers that have a decision for each pair of classes.

#include "onnx_emit/ops.h"

namespace onnxferry::sklearn {

// In the order (0, 1), (0, 2), ..., (1, 2), ...
struct ClassPairs {
  explicit ClassPairs(int64_t class_count);
  int64_t classes;
  Ints first;
  Ints second;
};

// float64[N, classes], from bool[N, pairs].
Value CountVotes(Value first_wins, const ClassPairs& pairs);

// The votes, plus less than a third for the sum of the `confidences` in the first of each pair.
Value VotesWithConfidence(Value first_wins, Value confidences, const ClassPairs& pairs);

}  // namespace onnxferry::sklearn
