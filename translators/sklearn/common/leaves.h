#pragma once

// What a forest gives for the leaves that a row reaches.

#include "translators/sklearn/common/descent.h"

namespace onnxferry::sklearn {

// int32[N, trees]: the number of the leaf in each tree. No number may exceed the count of leaves.
Value LeafNumbers(const Forest& forest, Grove grove, const NumberOf& number);

struct LeafAttrs {
  Tensors values;      // For each tree, float64[nodes, width].
  int64_t turns = 1;   // Boosting takes the classes in turn: tree t adds to column t % turns.
  double scale = 1;    // Of each value.
  Tensor baseline;     // Where each turn's sum starts.
  double divisor = 1;  // Of the sum.
  void Read(AttrReader& read) {
    read.Numbered("values", values)("turns", turns)("scale", scale);
    read("baseline", baseline)("divisor", divisor);
  }
};

// float64[N, turns * width]. `start` takes the place of the baseline, if it depends on the row.
Value SumOfLeaves(Value x, const ForestAttrs& trees, const LeafAttrs& leaves, Value start = {});

}  // namespace onnxferry::sklearn
