// Operators that run subgraphs.

#include "frontend/mxnet/attrs/control_flow.h"

#include "runtime_check/kernels/loop_guard.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

using kernels::LoopGuard;
using enum LoopGuard::Steps;

size_t Checked(int64_t index, size_t count) {
  Require(std::cmp_less(index, count) && index >= 0, "there is no input, output or subgraph ",
          index);
  return index;
}

const SourceGraph& Subgraph(const SourceNode& node, int64_t index) {
  return node.subgraphs[Checked(index, node.subgraphs.size())];
}

Tensors Extract(std::span<const Tensor> inputs, const Ints& locations) {
  Tensors extracted;
  for (int64_t location : locations) extracted.push_back(inputs[Checked(location, inputs.size())]);
  return extracted;
}

bool IsTrue(const Tensors& outputs) {
  Require(outputs.size() == 1, "the condition must have one output");
  return outputs[0].Item<double>() != 0;
}

// Stacks what each step gave as its output `index`.
Tensor Stacked(const std::vector<Tensors>& steps, int64_t index) {
  Tensors rows;
  for (const Tensors& outputs : steps) rows.push_back(outputs[Checked(index, outputs.size())]);
  return kernels::Stack(rows, 0);
}

// The outputs of a step that are stacked. Keeping its states too would waste memory.
Tensors Rows(const Tensors& outputs, int64_t count) {
  return {outputs.begin(), outputs.begin() + Checked(count, outputs.size() + 1)};
}

Tensors Foreach(Interpreter& interpreter, const SourceNode& node, std::span<const Tensor> inputs,
                const ForeachAttrs& attrs) {
  Ints locations = attrs.in_data_locs;
  locations.insert(locations.end(), attrs.in_state_locs.begin(), attrs.in_state_locs.end());
  locations.insert(locations.end(), attrs.remain_locs.begin(), attrs.remain_locs.end());
  Require(!attrs.in_data_locs.empty() && locations.size() == inputs.size(),
          "its attributes do not place each of its inputs");
  Tensors arguments(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    Tensor& argument = arguments[Checked(locations[i], inputs.size())];
    Require(!argument.defined(), "its attributes place two inputs at ", locations[i]);
    argument = inputs[i];
  }
  const int64_t length = inputs[0].size(0);
  Require(length > 0, "the sequence is empty");

  std::vector<Tensors> steps;
  Tensors outputs;
  LoopGuard guard(kExactly, length);
  for (int64_t t = 0; t < length; ++t) {
    guard.BeginStep();
    for (size_t i = 0; i < attrs.in_data_locs.size(); ++i) {
      const Tensor row = kernels::Pick(inputs[i], 0, t);
      arguments[locations[i]] = row.rank() == 0 ? row.Reshaped({1}) : row;
    }
    outputs = interpreter.Run(Subgraph(node, 0), arguments);
    steps.push_back(Rows(outputs, attrs.num_out_data));
    const std::span<const Tensor> states = std::span(outputs).subspan(attrs.num_out_data);
    const Tensors next = attrs.in_state_index ? Extract(states, *attrs.in_state_index)
                                              : Tensors(states.begin(), states.end());
    for (size_t i = 0; i < attrs.in_state_locs.size(); ++i) {
      arguments[attrs.in_state_locs[i]] = next[Checked(i, next.size())];
    }
  }
  for (int64_t i = 0; i < attrs.num_out_data; ++i) outputs[i] = Stacked(steps, i);
  return outputs;
}

// The rows that MXNet leaves unwritten are zero here.
Tensors WhileLoop(Interpreter& interpreter, const SourceNode& node, std::span<const Tensor> inputs,
                  const WhileLoopAttrs& attrs) {
  Ints variables;
  for (int64_t location : attrs.func_var_locs) {
    variables.push_back(attrs.func_input_locs[Checked(location, attrs.func_input_locs.size())]);
  }
  const auto advance = [&](Tensors& values) {
    const Tensors outputs =
        interpreter.Run(Subgraph(node, 1), Extract(values, attrs.func_input_locs));
    Tensors rows = Rows(outputs, attrs.num_out_data);
    for (size_t i = 0; i < variables.size(); ++i) {
      values[variables[i]] = outputs[Checked(rows.size() + i, outputs.size())];
    }
    return rows;
  };

  Tensors values(inputs.begin(), inputs.end());
  std::vector<Tensors> steps;
  LoopGuard guard(kAtMost, attrs.max_iterations);
  while (std::ssize(steps) < attrs.max_iterations) {
    guard.BeginStep();
    if (!IsTrue(interpreter.Run(Subgraph(node, 0), Extract(values, attrs.cond_input_locs)))) break;
    steps.push_back(advance(values));
  }
  const int64_t taken = std::ssize(steps);
  if (taken == 0 && attrs.num_out_data > 0) {
    // A trial step shows the types of the rows.
    Tensors trial = values;
    steps.push_back(advance(trial));
  } else if (taken == 0) {
    interpreter.PassOver(Subgraph(node, 1), Extract(values, attrs.func_input_locs));
  }

  Tensors outputs;
  for (int64_t i = 0; i < attrs.num_out_data; ++i) {
    const Tensor rows = kernels::SliceAxis(Stacked(steps, i), 0, {0, taken});
    Shape unwritten = rows.shape();
    unwritten[0] = attrs.max_iterations - taken;
    outputs.push_back(kernels::Concat(Tensors{rows, Tensor::Zeros(rows.dtype(), unwritten)}, 0));
  }
  for (const Tensor& state : Extract(values, variables)) outputs.push_back(state);
  return outputs;
}

Tensors Cond(Interpreter& interpreter, const SourceNode& node, std::span<const Tensor> inputs,
             const CondAttrs& attrs) {
  const bool holds =
      IsTrue(interpreter.Run(Subgraph(node, 0), Extract(inputs, attrs.cond_input_locs)));
  const Tensors for_then = Extract(inputs, attrs.then_input_locs);
  const Tensors for_else = Extract(inputs, attrs.else_input_locs);
  interpreter.PassOver(Subgraph(node, holds ? 2 : 1), holds ? for_else : for_then);
  return interpreter.Run(Subgraph(node, holds ? 1 : 2), holds ? for_then : for_else);
}

Tensors CachedOp(Interpreter& interpreter, const SourceNode& node, std::span<const Tensor> inputs,
                 const CachedOpAttrs& /*attrs*/) {
  return interpreter.Run(Subgraph(node, 0), inputs);
}

// The nodes inside loosen these. In a loop, even small roundings add up.
using enum Agreement;
constexpr Reference kControlFlow[] = {
    {"_foreach", Bind<Foreach>, kSummed},
    {"_npx_foreach", Bind<Foreach>, kSummed},
    {"_while_loop", Bind<WhileLoop>, kSummed},
    {"_npx_while_loop", Bind<WhileLoop>, kSummed},
    {"_cond", Bind<Cond>, kExact},
    {"_npx_cond", Bind<Cond>, kExact},
    {"_CachedOp", Bind<CachedOp>, kExact},
};

}  // namespace

std::span<const Reference> ControlFlowReferences() { return kControlFlow; }

}  // namespace onnxferry::mxnet
