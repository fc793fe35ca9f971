#include "runtime_check/check/source_run.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "runtime_check/check/traits.h"
#include "runtime_check/kernels/elementwise.h"

namespace onnxferry::check {
namespace {

const Tensor& OutputOf(const SourceNode& node, const Tensors& results, int output) {
  Require(output < std::ssize(results), "node \"", node.name, "\" has no output ", output);
  return results[output];
}

}  // namespace

SourceRun::SourceRun(const Layout& layout, const References& references, const Tensors& inputs)
    : layout_(layout),
      graph_(layout.source()),
      interpreter_(references),
      nodes_(graph_.nodes.size()),
      last_read_by_(graph_.nodes.size()) {
  interpreter_.Begin(graph_, inputs);
  const std::vector<int> input_ids = graph_.LiveInputs();
  for (size_t i = 0; i < input_ids.size(); ++i) nodes_[input_ids[i]].results = {inputs[i]};

  const int never = static_cast<int>(graph_.nodes.size());
  std::vector<int> last_reader(graph_.nodes.size());
  auto note = [&](const std::vector<Edge>& edges, int reader) {
    for (Edge edge : edges) last_reader[edge.node] = std::max(last_reader[edge.node], reader);
  };
  for (int id : layout.live_nodes()) note(graph_.nodes[id].inputs, id);
  for (const Region& region : layout.regions()) note(region.span.boundary, region.step);
  for (const SourceOutput& output : graph_.outputs) note({output.edge}, never);
  for (int id : layout.live_nodes()) {
    if (graph_.nodes[id].is_operator() && last_reader[id] != never) {
      last_read_by_[last_reader[id]].push_back(id);
    }
  }
}

void SourceRun::Run(int node) {
  const SourceNode& source = graph_.nodes[node];
  if (!source.is_operator()) return;
  NodeState& state = nodes_[node];
  const bool inexact = IsInexact(layout_.AgreementOf(node));
  state.inexact_so_far = inexact;
  Tensors operands;
  for (Edge input : source.inputs) {
    operands.push_back(Get(input));
    state.elements_read += operands.back().count();
    if (inexact) state.precision = Narrower(state.precision, operands.back().dtype());
    state.precision_so_far = Narrower(state.precision_so_far, nodes_[input.node].precision_so_far);
    state.inexact_so_far |= nodes_[input.node].inexact_so_far;
  }
  elements_read_ += state.elements_read;
  visits_.assign(source.subgraphs.size(), {});
  interpreter_.on_visit = [&](const SourceGraph& graph, std::span<const Tensor> inputs) {
    for (size_t i = 0; i < visits_.size(); ++i) {
      if (&graph != &source.subgraphs[i]) continue;
      visits_[i].resize(std::min<size_t>(visits_[i].size(), 1));
      visits_[i].emplace_back(inputs.begin(), inputs.end());
    }
  };
  const absl::Cleanup stop_watching = [this] { interpreter_.on_visit = nullptr; };
  try {
    state.results = interpreter_.RunNode(graph_, source, operands);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kUnsupported) throw;
    throw SourceRejects(error);
  }
  for (const Tensor& result : state.results) {
    state.precision = Narrower(state.precision, result.dtype());
  }
  state.precision_so_far = Narrower(state.precision_so_far, state.precision);
}

void SourceRun::ReleaseAfter(int node) {
  for (int id : last_read_by_[node]) nodes_[id].results.clear();
}

Tensor SourceRun::Get(Edge edge) const {
  const SourceNode& node = graph_.nodes[edge.node];
  if (!layout_.IsParameter(edge)) return OutputOf(node, nodes_[edge.node].results, edge.output);
  Require(node.weight.has_value(), "parameter \"", node.name, "\" has no weights");
  return node.weight->Load();
}

int64_t SourceRun::ElementsReadBy(const Span& span) const {
  int64_t elements = 0;
  for (int id : span.nodes) elements += nodes_[id].elements_read;
  return elements;
}

Standard SourceRun::RegionStandard(const Span& span) const {
  Standard standard = {span.agreement};
  for (int id : span.nodes) standard.precision = Narrower(standard.precision, nodes_[id].precision);
  return standard;
}

Standard SourceRun::EndToEndStandard(Edge edge, Agreement unanchored) const {
  const NodeState& state = nodes_[edge.node];
  return {state.inexact_so_far ? std::max(unanchored, Agreement::kSummed) : Agreement::kExact,
          state.precision_so_far, true};
}

Substitutes SourceRun::Magnitudes(const Span& span, Substitutes operands) const {
  for (Edge edge : graph_.nodes[span.nodes.front()].inputs) {
    Tensor& operand = operands.try_emplace(edge, Get(edge)).first->second;
    if (!IsFloat(operand.dtype())) continue;
    operand = kernels::MapFloats(operand, [](auto x) { return std::abs(x); });
  }
  return operands;
}

Tensors SourceRun::RunNoisily(const Span& span, int node, Tensors operands, Noise noise) {
  const SourceNode& source = graph_.nodes[node];
  const Agreement agreement = layout_.AgreementOf(node);
  const bool may_read_ids =
      agreement != Agreement::kQuantized && !HasTrait(graph_, node, kOnlyQuantities);
  noise.seed = Subseed(noise.seed, node);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (layout_.IsParameter(source.inputs[i]) || HasTrait(graph_, node, kExactBranches)) continue;
    operands[i] = noise.OnOperand(operands[i], may_read_ids);
  }
  Tensors results = interpreter_.RunNode(graph_, source, operands);
  // The comparison allows for the last rounding, and a selection holds ids among its numbers.
  if (node == span.result.node || agreement == Agreement::kSelected) return results;
  const bool cancelled = span.decides && agreement == Agreement::kSummed;
  for (Tensor& result : results) result = noise.OnResult(result, cancelled);
  return results;
}

std::optional<Tensor> SourceRun::Replay(const Span& span, const Substitutes& substitutes,
                                        std::optional<Noise> noise) {
  std::map<int, Tensors> results;
  std::map<int, int> readers = {{span.result.node, 1}};
  for (int id : span.nodes) {
    for (Edge input : graph_.nodes[id].inputs) ++readers[input.node];
  }
  auto get = [&](Edge edge) {
    if (const auto found = substitutes.find(edge); found != substitutes.end()) return found->second;
    if (layout_.IsParameter(edge) || std::ranges::binary_search(span.boundary, edge)) {
      return Get(edge);
    }
    return OutputOf(graph_.nodes[edge.node], results[edge.node], edge.output);
  };
  try {
    for (int id : span.nodes) {
      Tensors operands;
      for (Edge input : graph_.nodes[id].inputs) {
        operands.push_back(get(input));
        if (--readers[input.node] == 0) results.erase(input.node);
      }
      results[id] = noise && IsInexact(layout_.AgreementOf(id))
                        ? RunNoisily(span, id, std::move(operands), *noise)
                        : interpreter_.RunNode(graph_, graph_.nodes[id], operands);
    }
    return get(span.result);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace onnxferry::check
