#pragma once

// How the anchors cut a source graph and its ONNX file into regions. It holds for every sample.

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "frontend/source_graph.h"
#include "runtime_check/check/file_graph.h"
#include "runtime_check/reference.h"

namespace onnxferry::check {

// The source operators that lead to one edge.
struct Span {
  Edge result;
  std::vector<int> nodes;                   // In order.
  std::vector<Edge> boundary;               // What they read from outside, but for parameters.
  Agreement agreement = Agreement::kExact;  // The loosest among them.
  bool decides = false;                     // Rounding can make the result jump.
};

struct Region {
  Span span;
  int value = 0;  // The ONNX value that stands for the span's result.
  int step = 0;   // The source node at which it is compared: for a parameter, its first consumer.
  std::vector<int> onnx_nodes;  // Those that lead to the value and that no earlier region needs.
  // What those nodes read from outside, if they make the value and nothing else that others read.
  std::optional<std::vector<int>> entries;
};

class Layout {
 public:
  Layout(const SourceGraph& source, const References& references, const OnnxModel& onnx);

  const SourceGraph& source() const { return source_; }
  const FileGraph& file() const { return file_; }
  const std::vector<int>& live_nodes() const { return live_nodes_; }
  Agreement AgreementOf(int node) const { return agreements_[node]; }
  // Whether it shares a region with other nodes, and the file may round them otherwise.
  bool IsFused(int node) const { return fused_[node]; }
  bool IsParameter(Edge edge) const {
    return source_.nodes[edge.node].kind == SourceNode::Kind::kParameter;
  }

  // In the order of their steps.
  const std::vector<Region>& regions() const { return regions_; }
  // The ONNX nodes that only the file's outputs need.
  const std::vector<int>& last_onnx_nodes() const { return last_onnx_nodes_; }
  // The ONNX value that stands for an edge, or FileGraph::kNone.
  int ValueOf(Edge edge) const;
  // Whether a region before this one has given the value the source's tensor.
  bool AnchoredBefore(int value, const Region& region) const;

  // Back to the model's inputs, and back to the nearest anchors.
  Span WholeSpan(Edge result) const;
  Span UnanchoredSpan(Edge result) const;

 private:
  Span SpanOf(Edge result, const std::function<bool(Edge)>& stops) const;
  void FindRegions();
  void ScheduleOnnxNodes();
  void FindEntries();

  const SourceGraph& source_;
  FileGraph file_;
  std::vector<int> live_nodes_;
  std::vector<Agreement> agreements_;
  std::vector<bool> fused_;
  std::map<Edge, int> anchors_;
  std::vector<Region> regions_;
  std::vector<const Region*> first_regions_;  // By ONNX value.
  std::vector<int> last_onnx_nodes_;
};

}  // namespace onnxferry::check
