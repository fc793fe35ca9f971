#pragma once

// Samples of the values that random numbers never hit: thresholds, zeros, NaN, infinities, extremes
// and ids out of range. They reach the guards that a translator puts around its formula.

#include <cstdint>
#include <vector>

#include "runtime_check/check/check.h"
#include "runtime_check/check/layout.h"

namespace onnxferry::check {

class EdgeSampler {
 public:
  // The file's own scalars serve as thresholds.
  explicit EdgeSampler(const OnnxGraph& file);

  // For one of the inputs. Successive rounds take turns at the kinds of edge value.
  Tensor Draw(const std::vector<InputPlan>& inputs, size_t index, int round, uint64_t seed) const;

 private:
  std::vector<double> landmarks_;
};

// Whether even the source's side is best not run on other values: a loop, a draw or the size of a
// result may then have no end.
bool NeedsModerateValues(const Layout& layout, int node);

// Whether a right file must agree with a source node on this operand. Where sums overflow or cancel
// it need not, since the order of the terms then decides, nor where the source leaves it undefined.
bool HasOneAnswer(const Layout& layout, int node, int slot, const Tensor& operand);

}  // namespace onnxferry::check
