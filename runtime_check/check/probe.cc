#include "runtime_check/check/probe.h"

#include <algorithm>
#include <set>

namespace onnxferry::check {
namespace {

bool CarriesData(const Tensor& tensor) {
  if (tensor.dtype() == kInt8 || tensor.dtype() == kUint8 || tensor.dtype() == kBool) return true;
  return IsFloat(tensor.dtype()) && (IsUniform(tensor) || !AllWhole(tensor));
}

Tensor DrawLike(const Tensor& tensor, int round, uint64_t seed) {
  return Draw({.dtype = tensor.dtype(), .shape = tensor.shape()}, round, seed);
}

// A file that has cast integers to floats may skip a later cast to integers and back.
bool MayRelyOnWholeNumbers(const FileGraph& file, int value, const Tensor& tensor) {
  const int producer = file.values()[value].producer;
  return producer != FileGraph::kNone && file.model().graph.nodes[producer].op == "Cast" &&
         IsFloat(tensor.dtype()) && AllWhole(tensor);
}

Tensor DrawBitsLike(const Tensor& tensor, uint64_t seed) {
  return Draw(
      {.dtype = tensor.dtype(), .shape = tensor.shape(), .role = {InputRole::Kind::kIndex, 2}}, 0,
      seed);
}

}  // namespace

std::optional<Probe> PlanProbe(const Layout& layout, const Region& region) {
  const FileGraph& file = layout.file();
  auto anchored = [&](int value) { return layout.AnchoredBefore(value, region); };
  std::set<int> boundary;
  for (Edge edge : region.span.boundary) boundary.insert(layout.ValueOf(edge));

  Probe probe = {file.NodesLeadingTo(region.value, anchored)};
  bool reaches_around = false;
  auto read = [&](int value, bool elements) {
    if (file.values()[value].producer != FileGraph::kNone && !anchored(value)) return;
    probe.reads.push_back(value);
    reaches_around |= elements && file.values()[value].varies && !boundary.contains(value);
  };
  read(region.value, true);
  for (int node : probe.onnx_nodes) {
    for (int value : file.nodes()[node].reads) read(value, file.nodes()[node].reads_elements);
  }
  return reaches_around ? std::nullopt : std::optional(probe);
}

Substitutes DrawSubstitutes(const Layout& layout, const Span& span, const SourceRun& run,
                            const Exercise& exercise, int round, uint64_t seed) {
  // A lone number beside larger tensors is a range, a scale or a count.
  const bool only_numbers =
      std::ranges::all_of(span.boundary, [&](Edge edge) { return run.Get(edge).count() <= 1; });
  Substitutes substitutes;
  for (Edge edge : span.boundary) {
    const Tensor tensor = run.Get(edge);
    if (layout.source().nodes[edge.node].is_operator() && !exercise.IsFixed(edge.node) &&
        (only_numbers || tensor.count() > 1) && CarriesData(tensor)) {
      // Edges that share an ONNX value must get the same tensor.
      const int value = layout.ValueOf(edge);
      substitutes[edge] = MayRelyOnWholeNumbers(layout.file(), value, tensor)
                              ? DrawBitsLike(tensor, Subseed(seed, value))
                              : DrawLike(tensor, round, Subseed(seed, value));
    }
  }
  return substitutes;
}

bool IgnoresElements(const Span& span, SourceRun& run, const Exercise& exercise) {
  for (int round : {kPositiveRound, kWideRound}) {
    Substitutes substitutes;
    for (Edge edge : span.boundary) {
      if (exercise.IsFixed(edge.node)) continue;
      substitutes[edge] = DrawLike(run.Get(edge), round, Subseed(round, substitutes.size()));
    }
    const std::optional<Tensor> result = run.Replay(span, substitutes);
    if (!result || !Compare(run.Get(span.result), *result, {}).passed()) return false;
  }
  return true;
}

}  // namespace onnxferry::check
