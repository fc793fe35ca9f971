// Operators that run subgraphs.

#include <algorithm>
#include <limits>

#include "runtime_check/kernels/loop_guard.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/onnx/graph_runner.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

using kernels::LoopGuard;
using enum LoopGuard::Steps;

const OnnxGraph& Subgraph(const OpCall& call, std::string_view name) {
  return *call.node.Get<std::shared_ptr<const OnnxGraph>>(name);
}

// The body of a Loop or Scan. Its first outputs are states, which go round; the rest are collected.
class Body {
 public:
  Body(const OpCall& call, Tensors states)
      : call_(call), graph_(Subgraph(call, "body")), runner_(graph_), states_(std::move(states)) {
    Require(graph_.outputs.size() >= states_.size(), "the body has too few outputs");
    collected_.resize(graph_.outputs.size() - states_.size());
    for (const std::string& name : runner_.Captures()) {
      captures_[name] = call.outer ? call.outer(name) : Tensor();
    }
  }

  const Tensors& states() const { return states_; }
  size_t collected_count() const { return collected_.size(); }

  void Step(Tensors before_states, const Tensors& after_states) {
    Tensors inputs = std::move(before_states);
    inputs.insert(inputs.end(), states_.begin(), states_.end());
    inputs.insert(inputs.end(), after_states.begin(), after_states.end());
    const Tensors outputs =
        runner_.Run(std::move(inputs), call_.opsets,
                    [&](const std::string& name) { return captures_.at(name); });
    std::copy_n(outputs.begin(), states_.size(), states_.begin());
    for (size_t i = 0; i < collected_.size(); ++i) {
      collected_[i].push_back(outputs[states_.size() + i]);
    }
  }

  // What each step gave for one output, along a new first axis.
  Tensor Collected(size_t index) const {
    if (!collected_[index].empty()) return kernels::Stack(collected_[index], 0);
    const TensorType& declared = graph_.outputs[states_.size() + index].type;
    Shape shape = {0};
    for (const Dim& dim : declared.dims) shape.push_back(dim.known() ? dim.size : 0);
    return Tensor::Zeros(declared.dtype, shape);
  }

 private:
  const OpCall& call_;
  const OnnxGraph& graph_;
  GraphRunner runner_;
  std::map<std::string, Tensor> captures_;
  Tensors states_;
  std::vector<Tensors> collected_;
};

Tensors If(const OpCall& call) {
  const char* branch = call.input(0).Item<bool>() ? "then_branch" : "else_branch";
  return GraphRunner(Subgraph(call, branch)).Run({}, call.opsets, call.outer);
}

Tensors Loop(const OpCall& call) {
  const int64_t trips =
      call.has(0) ? call.input(0).Item<int64_t>() : std::numeric_limits<int64_t>::max();
  Tensors states = {call.has(1) ? call.input(1) : Tensor::Scalar(true)};
  for (size_t i = 2; i < call.inputs.size(); ++i) states.push_back(call.input(i));
  Body body(call, std::move(states));
  LoopGuard guard(call.has(1) ? kAtMost : kExactly, trips);
  for (int64_t trip = 0; trip < trips && (!call.has(1) || body.states()[0].Item<bool>()); ++trip) {
    guard.BeginStep();
    body.Step({Tensor::Scalar(trip)}, {});
  }
  Tensors outputs(body.states().begin() + 1, body.states().end());
  for (size_t i = 0; i < body.collected_count(); ++i) outputs.push_back(body.Collected(i));
  return outputs;
}

// An attribute of Scan with one entry for each scanned input or output.
Ints ScanSettings(const OpCall& call, const char* name, size_t count) {
  Ints settings = call.IntList(name, Ints(count, 0));
  Require(settings.size() == count, name, " has ", settings.size(), " entries, not ", count);
  return settings;
}

Tensors Scan(const OpCall& call) {
  if (call.opset() < 9) Refuse("the batched Scan of opset 8 is not supported");
  const int64_t scanned = call.Int("num_scan_inputs");
  Require(scanned > 0 && scanned <= std::ssize(call.inputs), "cannot scan ", scanned, " of ",
          call.inputs.size(), " inputs");
  const int64_t state_count = std::ssize(call.inputs) - scanned;
  const Ints input_axes = ScanSettings(call, "scan_input_axes", scanned);
  const Ints input_reversed = ScanSettings(call, "scan_input_directions", scanned);
  Tensors sequences;
  for (int64_t i = 0; i < scanned; ++i) {
    const Tensor& x = call.input(state_count + i);
    const Tensor sequence = kernels::MoveAxis(x, ResolveAxis(input_axes[i], x.rank()), 0);
    sequences.push_back(input_reversed[i] ? kernels::Reverse(sequence, 0) : sequence);
    Require(sequence.size(0) == sequences[0].size(0), "the scanned inputs differ in length");
  }
  const int64_t steps = sequences[0].size(0);

  Body body(call, {call.inputs.begin(), call.inputs.begin() + state_count});
  LoopGuard guard(kExactly, steps);
  for (int64_t step = 0; step < steps; ++step) {
    guard.BeginStep();
    Tensors slices;
    for (const Tensor& sequence : sequences) slices.push_back(kernels::Pick(sequence, 0, step));
    body.Step({}, slices);
  }

  const Ints output_axes = ScanSettings(call, "scan_output_axes", body.collected_count());
  const Ints output_reversed = ScanSettings(call, "scan_output_directions", body.collected_count());
  Tensors outputs = body.states();
  for (size_t i = 0; i < body.collected_count(); ++i) {
    const Tensor y =
        output_reversed[i] ? kernels::Reverse(body.Collected(i), 0) : body.Collected(i);
    outputs.push_back(kernels::MoveAxis(y, 0, ResolveAxis(output_axes[i], y.rank())));
  }
  return outputs;
}

constexpr OnnxOp kOps[] = {{"If", If}, {"Loop", Loop}, {"Scan", Scan}};

}  // namespace

std::span<const OnnxOp> ControlFlowOps() { return kOps; }

}  // namespace onnxferry::ops
