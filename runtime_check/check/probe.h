#pragma once

// A probe runs one region aside, on random tensors in place of those that reach it from the model's
// inputs. It exercises what samples do not reach, such as the suppression of boxes in a detector
// that finds nothing in noise.

#include <optional>
#include <vector>

#include "runtime_check/check/exercise.h"
#include "runtime_check/check/source_run.h"

namespace onnxferry::check {

struct Probe {
  std::vector<int> onnx_nodes;  // All that lie between the region's value and earlier anchors.
  std::vector<int> reads;       // The ONNX values that they start from.
};

// Gives nothing where the file reaches around the region's boundary, since the two sides could then
// not be given the same tensors.
std::optional<Probe> PlanProbe(const Layout& layout, const Region& region);

// Random tensors for those edges of the span's boundary that carry data, and not ids or ranges.
Substitutes DrawSubstitutes(const Layout& layout, const Span& span, const SourceRun& run,
                            const Exercise& exercise, int round, uint64_t seed);

// Whether the span gives the same whatever the elements at its boundary are, as zeros_like does.
bool IgnoresElements(const Span& span, SourceRun& run, const Exercise& exercise);

}  // namespace onnxferry::check
