#pragma once

// What the attributes of a source graph can tell the check.

#include <algorithm>

#include "frontend/source_graph.h"

namespace onnxferry {

// An int64 vector: the nodes that, like a decision tree, compare their inputs with thresholds
// before they do any arithmetic. Their sums may be rounded, but no rounding excuses another branch.
inline constexpr char kExactBranches[] = "exact_branches";

// An int64 vector: the nodes that read no ids, so that noise may move their whole numbers too.
inline constexpr char kOnlyQuantities[] = "only_quantities";

// Present if a node's inputs depend on each other, so that it cannot be fed random tensors.
inline constexpr char kDependentInputs[] = "dependent_inputs";

inline bool HasTrait(const SourceGraph& graph, int node, const char* trait) {
  const auto ids = graph.attributes.find(trait);
  return ids != graph.attributes.end() &&
         std::ranges::count(std::get<Tensor>(ids->second).values<int64_t>(), node) > 0;
}

}  // namespace onnxferry
