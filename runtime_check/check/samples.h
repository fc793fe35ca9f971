#pragma once

// Seeded random tensors, the same on every platform.

#include <cstdint>

#include "core/tensor.h"
#include "runtime_check/check/check.h"

namespace onnxferry::check {

// Successive rounds take turns at this many ranges: signed, positive, wide, narrow, and a coarse
// grid that is full of ties and zeros.
inline constexpr int kRanges = 5;
inline constexpr int kPositiveRound = 1;
inline constexpr int kWideRound = 2;
inline constexpr int kGridRound = 4;

// A seed for the `index`th part of what `seed` is for.
uint64_t Subseed(uint64_t seed, uint64_t index);

// The `index`th number of a sequence, from 0 up to 1.
double Uniform(uint64_t seed, uint64_t index);

Tensor Draw(const InputPlan& plan, int round, uint64_t seed);

// Noise of the size of rounding errors. Two that differ only in sign push every element opposite
// ways, so one of them tips any close tie.
struct Noise {
  uint64_t seed = 0;
  int sign = 1;

  // For what an operator reads. Equal elements stay equal, so no exact tie is broken. Whole numbers
  // stay as they are if they may be ids.
  Tensor OnOperand(const Tensor& tensor, bool may_read_ids) const;
  // For what an operator has rounded. Where terms may have cancelled, even a small element has the
  // error of a typical one.
  Tensor OnResult(const Tensor& tensor, bool cancelled) const;
};

// Whether all elements of a numeric tensor are whole, as ids and counts are.
bool AllWhole(const Tensor& tensor);

}  // namespace onnxferry::check
