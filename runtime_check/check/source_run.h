#pragma once

#include <map>
#include <optional>
#include <vector>

#include "runtime_check/check/compare.h"
#include "runtime_check/check/layout.h"
#include "runtime_check/check/samples.h"

namespace onnxferry::check {

// The source does not take the inputs that it was given.
class SourceRejects : public Error {
 public:
  explicit SourceRejects(const Error& error) : Error(error) {}
};

// Tensors that stand in for some of a span's boundary.
using Substitutes = std::map<Edge, Tensor>;

// The source's side of one sample: its nodes, run one at a time on the references.
class SourceRun {
 public:
  // Takes one tensor for each live input.
  SourceRun(const Layout& layout, const References& references, const Tensors& inputs);

  void Run(int node);
  // Frees what neither a later node nor a later region reads. Inputs and outputs stay.
  void ReleaseAfter(int node);
  Tensor Get(Edge edge) const;
  // The inputs of the first and the last visit to a subgraph of the node that has just run.
  const std::vector<Tensors>& VisitsTo(int subgraph) const { return visits_[subgraph]; }
  // By all nodes so far, and by those of a span: a measure of the work done.
  int64_t elements_read() const { return elements_read_; }
  int64_t ElementsReadBy(const Span& span) const;

  Standard RegionStandard(const Span& span) const;
  // For a tensor that the file has computed from its own values all the way. `unanchored` is the
  // loosest agreement since the last anchors, at which random and quantised values were realigned.
  Standard EndToEndStandard(Edge edge, Agreement unanchored = Agreement::kExact) const;

  // Runs a span again, with noise wherever it rounds. Gives nothing if the source rejects that.
  std::optional<Tensor> Replay(const Span& span, const Substitutes& substitutes,
                               std::optional<Noise> noise = std::nullopt);
  // What the span's first node reads, with the floats made positive.
  Substitutes Magnitudes(const Span& span, Substitutes operands) const;

 private:
  struct NodeState {
    Tensors results;
    int64_t elements_read = 0;
    DType precision = kFloat64;
    DType precision_so_far = kFloat64;
    bool inexact_so_far = false;
  };

  Tensors RunNoisily(const Span& span, int node, Tensors operands, Noise noise);

  const Layout& layout_;
  const SourceGraph& graph_;
  Interpreter interpreter_;
  std::vector<NodeState> nodes_;
  std::vector<std::vector<int>> last_read_by_;
  std::vector<std::vector<Tensors>> visits_;
  int64_t elements_read_ = 0;
};

}  // namespace onnxferry::check
