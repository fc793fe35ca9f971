#pragma once

// Rewrites that need to know all of a value's users, and so wait until the graph is whole. They
// change nodes in place, so every Value keeps its meaning. A node is absorbed only if nothing else
// reads it: its anchor then goes with it, and the check takes the two source nodes as one region.

#include <span>

#include "onnx_emit/value.h"

namespace onnxferry {

// Where a Gemm multiplies one-hot columns by constant weights, picks rows of the weights instead.
void LookUpOneHots(std::span<const Value> outputs);

// Drops additions of zero, initial states of zeros, and broadcasts that the reader does anyway.
void DropNeedlessSteps(std::span<const Value> outputs);

// Makes one node of two that move data in the same way, and of a Pad and its Conv.
void MergeMovements(std::span<const Value> outputs);

// Recognises HardSigmoid and HardSwish where they are spelled out.
void FuseActivations(std::span<const Value> outputs);

// Moves the scaling and shifting of channels into the weights of the layer before it.
void FoldIntoWeights(std::span<const Value> outputs);

// Stores equal vectors and other small weights once.
void ShareEqualWeights(std::span<const Value> outputs);

inline void Optimise(std::span<const Value> outputs) {
  DropNeedlessSteps(outputs);
  MergeMovements(outputs);
  FuseActivations(outputs);
  FoldIntoWeights(outputs);
  LookUpOneHots(outputs);
  ShareEqualWeights(outputs);
}

}  // namespace onnxferry
