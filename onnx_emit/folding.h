#pragma once

#include <optional>

#include "onnx_emit/graph.h"

namespace onnxferry {

// Whether two nodes with the same operands may give different results.
bool IsRandom(const Node& node);

// Whether `x` is a constant of one element and at most `rank` axes that holds `number`, as its
// dtype rounds it.
bool IsScalar(Value x, double number, int64_t rank = 0);

// The typed node's outputs as constants, if its inputs are constants and the file would not grow.
// A large result is only a recipe, which is worked out while the file is written.
std::optional<Values> Fold(Builder& builder, const Node& node);

}  // namespace onnxferry
