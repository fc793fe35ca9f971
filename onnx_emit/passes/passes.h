#pragma once

// Rewrites that need to know all of a value's users, and so wait until the graph is whole. They
// change nodes in place, so every Value keeps its meaning.

#include <span>

#include "onnx_emit/value.h"

namespace onnxferry {

// Moves a BatchNormalization into the weights of the Conv or Gemm before it.
void FoldBatchNorms(std::span<const Value> outputs);

// Where a Gemm multiplies one-hot columns by constant weights, picks rows of the weights instead.
void LookUpOneHots(std::span<const Value> outputs);

inline void Optimise(std::span<const Value> outputs) {
  FoldBatchNorms(outputs);
  LookUpOneHots(outputs);
}

}  // namespace onnxferry
