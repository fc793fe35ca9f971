#pragma once

// What the attributes of a source graph can tell the check.

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "frontend/source_graph.h"

namespace onnxferry {

// An int64 vector: the nodes that, like a decision tree, compare their inputs with thresholds
// before they do any arithmetic. Their sums may be rounded, but no rounding excuses another branch.
inline constexpr char kExactBranches[] = "exact_branches";

// An int64 vector: the nodes that read no ids, so that noise may move their whole numbers too.
inline constexpr char kOnlyQuantities[] = "only_quantities";

// Present if a node's inputs depend on each other, so that it cannot be fed random tensors.
inline constexpr char kDependentInputs[] = "dependent_inputs";

// A string vector: the operators that only add up elements of their first operand, so that it may
// hold NaN, infinities and one extreme value.
inline constexpr char kTakesAnyData[] = "takes_any_data";

// A string vector: the operators that have no one answer for NaN, infinities and extremes.
inline constexpr char kNeedsFiniteValues[] = "needs_finite_values";

// A string vector: the operators that may have none for zeros, ties and other special numbers
// either.
inline constexpr char kNeedsGenericValues[] = "needs_generic_values";

inline void AddOperatorsWith(SourceGraph& graph, const char* trait, std::vector<std::string> ops) {
  if (const auto listed = graph.attributes.find(trait); listed != graph.attributes.end()) {
    std::ranges::copy(std::get<Tensor>(listed->second).values<std::string>(),
                      std::back_inserter(ops));
  }
  graph.attributes[trait] = Tensor::Vector(ops);
}

// For a trait that lists operators: whether the node, or one in its subgraphs, is among them.
inline bool HasOperatorWith(const SourceGraph& graph, const SourceNode& node, const char* trait) {
  const auto ops = graph.attributes.find(trait);
  if (ops == graph.attributes.end()) return false;
  const auto holds_one = [&](const SourceGraph& body) {
    return std::ranges::any_of(
        body.nodes, [&](const SourceNode& inner) { return HasOperatorWith(graph, inner, trait); });
  };
  return std::ranges::count(std::get<Tensor>(ops->second).values<std::string>(), node.op) > 0 ||
         std::ranges::any_of(node.subgraphs, holds_one);
}

// For a trait that lists nodes.
inline bool HasTrait(const SourceGraph& graph, int node, const char* trait) {
  const auto ids = graph.attributes.find(trait);
  return ids != graph.attributes.end() &&
         std::ranges::count(std::get<Tensor>(ids->second).values<int64_t>(), node) > 0;
}

}  // namespace onnxferry
