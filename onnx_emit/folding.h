#pragma once

#include <optional>

#include "onnx_emit/graph.h"

namespace onnxferry {

// Whether two nodes with the same operands may give different results.
bool IsRandom(const Node& node);

// Whether `x` is a constant of one element and at most `rank` axes that holds `number`, as its
// dtype rounds it.
bool IsScalar(Value x, double number, int64_t rank = 0);

// The other operand of a node with two, if one is the scalar `number`. Otherwise undefined.
Value OperandBeside(const Node& node, double number);

// Goes back from `x` through additions of 0 and multiplications by 1. ONNX Runtime drops those, and
// may then fuse the nodes that they kept apart.
Value BeforeNeutralSteps(Value x);

// The typed node's outputs as constants, if its inputs are constants and the file would not grow.
// A large result is only a recipe, which is worked out while the file is written.
std::optional<Values> Fold(Builder& builder, const Node& node);

}  // namespace onnxferry
