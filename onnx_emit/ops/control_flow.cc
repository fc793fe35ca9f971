// The operators of ops.h that have bodies.

#include "absl/cleanup/cleanup.h"
#include "core/vectors.h"
#include "onnx_emit/graph.h"
#include "onnx_emit/ops.h"

namespace onnxferry {
namespace {

using Types = std::vector<Node::Output>;

Node::Output TypeOf(Value x) { return {x.dtype(), x.shape()}; }

Body BuildBody(Builder& builder, const std::string& attribute, const Types& inputs,
               const std::function<Values(const Values&)>& build) {
  Graph& graph = builder.graph();
  Scope* outer = graph.scope;
  Body body{attribute, &graph.scopes.emplace_back(Scope{outer, outer->depth + 1})};
  const absl::Cleanup leave = [&] { graph.scope = outer; };
  graph.scope = body.scope;
  for (const Node::Output& type : inputs) {
    Node& input = graph.Add({.kind = Node::Kind::kInput, .outputs = {type}});
    body.inputs.emplace_back(&input, 0);
  }
  body.outputs = build(body.inputs);
  return body;
}

Values AddWithBodies(Builder& builder, Node node) {
  Node& added = builder.graph().Add(std::move(node));
  builder.graph().NameUnknownSizes(added, /*may_be_zero=*/true);
  return OutputsOf(added);
}

// The types that a loop of `trips` steps gives: its final states, then its stacked rows.
Types ResultTypes(const Values& states, const Step& step, const Size& trips) {
  Require(step.states.size() == states.size(), "a loop's body gives ", step.states.size(),
          " states, but takes ", states.size());
  Types types;
  for (size_t i = 0; i < states.size(); ++i) {
    RequireSameDType(states[i], step.states[i]);
    RequireEqual(step.states[i].shape(), states[i].shape(), "the shape of a loop's state");
    types.push_back(TypeOf(states[i]));
  }
  for (Value row : step.rows) {
    Sizes& shape = types.emplace_back(TypeOf(row)).shape;
    shape.insert(shape.begin(), trips);
  }
  return types;
}

Steps AsSteps(const Values& results, size_t states) {
  return {{results.begin(), results.begin() + states}, {results.begin() + states, results.end()}};
}

}  // namespace

Values If(Value condition, const std::function<Values()>& then_body,
          const std::function<Values()>& else_body) {
  if (const std::optional<Tensor> known = condition.data()) {
    return known->Item<bool>() ? then_body() : else_body();
  }
  Builder& builder = condition.builder();
  Node node{.op = "If", .inputs = {condition}};
  node.bodies = {BuildBody(builder, "then_branch", {}, [&](const Values&) { return then_body(); }),
                 BuildBody(builder, "else_branch", {}, [&](const Values&) { return else_body(); })};
  const Values& a = node.bodies[0].outputs;
  const Values& b = node.bodies[1].outputs;
  Require(a.size() == b.size(), "the branches give ", a.size(), " and ", b.size(), " results");
  for (size_t i = 0; i < a.size(); ++i) {
    RequireSameDType(a[i], b[i]);
    RequireRank(b[i], a[i].rank(), "the result of the second branch");
    Sizes& shape = node.outputs.emplace_back(TypeOf(a[i])).shape;
    for (int64_t axis = 0; axis < a[i].rank(); ++axis) {
      if (shape[axis] != b[i].size(axis)) shape[axis] = kUnknownSize;
    }
  }
  return AddWithBodies(builder, std::move(node));
}

Steps Loop(Builder& builder, const Size& trips, Value start, const Values& states,
           const std::function<Step(Value iteration, const Values& states)>& body) {
  Types inputs = {{kInt64}, {kBool}};
  for (Value state : states) inputs.push_back(TypeOf(state));
  const Value first_condition = start.defined() ? start : builder.Scalar(kBool, 1);
  Node node{.op = "Loop",
            .inputs = Joined<Value>({builder.Scalar(trips), first_condition}, states)};
  node.bodies = {BuildBody(builder, "body", inputs, [&](const Values& given) {
    const Step step = body(given[0], {given.begin() + 2, given.end()});
    const bool may_stop = start.defined() || step.go_on.defined();
    node.outputs = ResultTypes(states, step, may_stop ? kUnknownSize : trips);
    return Joined(Joined<Value>({step.go_on.defined() ? step.go_on : given[1]}, step.states),
                  step.rows);
  })};
  return AsSteps(AddWithBodies(builder, std::move(node)), states.size());
}

Steps Scan(const Values& sequences, const Values& states,
           const std::function<Step(const Values& rows, const Values& states)>& body) {
  Require(!sequences.empty(), "a scan needs a sequence");
  Builder& builder = sequences[0].builder();
  Size length = sequences[0].size(0);
  Types inputs;
  for (Value state : states) inputs.push_back(TypeOf(state));
  for (Value sequence : sequences) {
    length = RequireEqual(sequence.size(0), length, "the length of a scanned sequence");
    inputs.push_back({sequence.dtype(), sequence.sizes(1)});
  }
  Node node{.op = "Scan",
            .inputs = Joined(states, sequences),
            .attributes = {{"num_scan_inputs", std::ssize(sequences)}}};
  node.bodies = {BuildBody(builder, "body", inputs, [&](const Values& given) {
    const Steps parts = AsSteps(given, states.size());
    const Step step = body(parts.stacked, parts.states);
    node.outputs = ResultTypes(states, step, length);
    return Joined(step.states, step.rows);
  })};
  return AsSteps(AddWithBodies(builder, std::move(node)), states.size());
}

}  // namespace onnxferry
