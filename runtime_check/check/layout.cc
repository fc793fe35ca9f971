#include "runtime_check/check/layout.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "frontend/anchors.h"

namespace onnxferry::check {

Layout::Layout(const SourceGraph& source, const References& references, const OnnxModel& onnx)
    : source_(source),
      file_(onnx),
      live_nodes_(source.LiveNodes()),
      agreements_(source.nodes.size(), Agreement::kExact),
      fused_(source.nodes.size()),
      first_regions_(file_.values().size()) {
  const Interpreter interpreter(references);
  for (int id : live_nodes_) {
    const SourceNode& node = source.nodes[id];
    if (node.is_operator()) agreements_[id] = interpreter.AgreementOf(source, node);
  }
  // A tool that has edited the file may have removed values. Their regions join the next ones.
  for (const Anchor& anchor : LoadAnchors(source, onnx)) {
    const int value = file_.Find(anchor.value);
    if (value != FileGraph::kNone && std::ranges::binary_search(live_nodes_, anchor.edge.node)) {
      anchors_[anchor.edge] = value;
    }
  }
  FindRegions();
  ScheduleOnnxNodes();
  FindEntries();
}

void Layout::FindRegions() {
  std::map<int, int> first_consumers;
  for (int id : live_nodes_) {
    for (Edge input : source_.nodes[id].inputs) {
      if (IsParameter(input)) first_consumers.try_emplace(input.node, id);
    }
  }
  for (const auto& [edge, value] : anchors_) {
    const auto consumer = first_consumers.find(edge.node);
    const auto stops = [&, result = edge](Edge e) { return e != result && anchors_.contains(e); };
    regions_.push_back({SpanOf(edge, stops), value,
                        consumer == first_consumers.end() ? edge.node : consumer->second});
  }
  std::ranges::stable_sort(regions_, {}, &Region::step);
  for (const Region& region : regions_) {
    const Region*& first = first_regions_[region.value];
    if (!first && !IsParameter(region.span.result)) first = &region;
    if (region.span.nodes.size() < 2 || region.span.agreement < Agreement::kRounded) continue;
    for (int node : region.span.nodes) fused_[node] = true;
  }
}

void Layout::ScheduleOnnxNodes() {
  std::vector<bool> scheduled(file_.nodes().size());
  auto schedule = [&](int value, std::vector<int>& nodes) {
    const auto made = [&](int other) -> bool { return scheduled[file_.values()[other].producer]; };
    for (int node : file_.NodesLeadingTo(value, made)) {
      scheduled[node] = true;
      nodes.push_back(node);
    }
  };
  for (Region& region : regions_) schedule(region.value, region.onnx_nodes);
  for (int output : file_.outputs()) schedule(output, last_onnx_nodes_);
}

void Layout::FindEntries() {
  std::vector<int> readers(file_.values().size());
  for (const FileGraph::Node& node : file_.nodes()) {
    for (int value : node.reads) ++readers[value];
  }
  for (int output : file_.outputs()) ++readers[output];
  for (const Region& region : regions_) ++readers[region.value];

  for (Region& region : regions_) {
    std::map<int, int> reads;
    for (int node : region.onnx_nodes) {
      for (int value : file_.nodes()[node].reads) ++reads[value];
    }
    bool closed = !region.onnx_nodes.empty();
    for (int node : region.onnx_nodes) {
      for (int value : file_.nodes()[node].writes) {
        if (value == FileGraph::kNone) continue;
        closed &= value == region.value || reads[value] == readers[value];
        reads.erase(value);
      }
    }
    if (!closed) continue;
    const auto outside = std::views::keys(reads);
    region.entries.emplace(outside.begin(), outside.end());
  }
}

int Layout::ValueOf(Edge edge) const {
  const auto found = anchors_.find(edge);
  return found == anchors_.end() ? FileGraph::kNone : found->second;
}

bool Layout::AnchoredBefore(int value, const Region& region) const {
  return first_regions_[value] && first_regions_[value] < &region;
}

Span Layout::WholeSpan(Edge result) const {
  return SpanOf(result, [](Edge) { return false; });
}

Span Layout::UnanchoredSpan(Edge result) const {
  return SpanOf(result, [&](Edge edge) { return anchors_.contains(edge); });
}

Span Layout::SpanOf(Edge result, const std::function<bool(Edge)>& stops) const {
  std::set<int> nodes;
  std::set<Edge> boundary;
  for (std::vector<Edge> wanted = {result}; !wanted.empty();) {
    const Edge edge = wanted.back();
    wanted.pop_back();
    const SourceNode& node = source_.nodes[edge.node];
    if (IsParameter(edge)) continue;
    if (!node.is_operator() || stops(edge)) {
      boundary.insert(edge);
    } else if (nodes.insert(edge.node).second) {
      wanted.insert(wanted.end(), node.inputs.begin(), node.inputs.end());
    }
  }
  Span span = {result, {nodes.begin(), nodes.end()}, {boundary.begin(), boundary.end()}};
  for (int id : nodes) {
    span.agreement = std::max(span.agreement, agreements_[id]);
    span.decides |= agreements_[id] == Agreement::kDiscrete || agreements_[id] > Agreement::kSummed;
  }
  return span;
}

}  // namespace onnxferry::check
