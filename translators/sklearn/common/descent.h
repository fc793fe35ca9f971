#pragma once

// Trees without ai.onnx.ml: every row goes down every tree at once, a level at a time.

#include <functional>

#include "translators/sklearn/common/forest.h"

namespace onnxferry::sklearn {

// It is called once for each leaf, in order.
using NumberOf = std::function<int32_t(const Tree& tree, int32_t leaf)>;

// int32[N, trees]: the number of the leaf that a row reaches in each tree.
Value Descend(Value x, Grove grove, const NumberOf& number);

}  // namespace onnxferry::sklearn
