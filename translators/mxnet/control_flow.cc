// Operators that run subgraphs.

#include "frontend/mxnet/attrs/control_flow.h"

#include <algorithm>

#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Attributes come from the file, so every position in them is checked.
template <typename List>
auto& At(List& list, int64_t position) {
  Require(position >= 0 && position < std::ssize(list), "its attributes name position ", position,
          " in a list of ", list.size());
  return list[position];
}

Values Pick(std::span<const Value> inputs, const Ints& positions) {
  Values picked;
  for (int64_t position : positions) picked.push_back(At(inputs, position));
  return picked;
}

void Place(const Values& values, const Ints& positions, Values& list) {
  for (size_t i = 0; i < positions.size(); ++i) At(list, positions[i]) = At(values, i);
}

void RequireSubgraphs(const SourceNode& node, size_t count) {
  Require(node.subgraphs.size() == count, "expected ", count, " subgraphs, but found ",
          node.subgraphs.size());
}

Step AsStep(const Values& outputs, int64_t rows) {
  Require(rows >= 0 && rows <= std::ssize(outputs), "num_out_data is ", rows, ", but the body has ",
          outputs.size(), " outputs");
  return {.states = {outputs.begin() + rows, outputs.end()},
          .rows = {outputs.begin(), outputs.begin() + rows}};
}

Value Condition(Translation& translation, const SourceGraph& subgraph, const Values& inputs) {
  const Values outputs = translation.Inline(subgraph, inputs);
  Require(outputs.size() == 1, "the condition must have one output");
  for (const Size& size : outputs[0].shape()) RequireEqual(size, 1, "the size of the condition");
  return Cast(Reshape(outputs[0], {}), kBool);
}

Values Foreach(Translation& translation, const SourceNode& node, std::span<const Value> inputs,
               const ForeachAttrs& attrs) {
  RequireSubgraphs(node, 1);
  const int64_t first_state = std::ssize(attrs.in_data_locs);
  const int64_t first_other = first_state + std::ssize(attrs.in_state_locs);
  Values sequences = Pick(inputs, AxisRange(0, first_state));
  // A row of a vector has shape (1,), even in NumPy mode.
  for (Value& sequence : sequences) {
    if (sequence.rank() == 1) sequence = Unsqueeze(sequence, {1});
  }
  const Values initial = Pick(inputs, AxisRange(first_state, first_other));
  const Ints sources = attrs.in_state_index.value_or(AxisRange(0, std::ssize(initial)));
  Values arguments(inputs.size());
  Place({inputs.begin() + first_other, inputs.end()}, attrs.remain_locs, arguments);

  // A state that the body gives but does not take is stacked, for the sake of its last row.
  Ints untaken;
  int64_t state_count = 0;
  const Steps steps = Scan(sequences, initial, [&](const Values& rows, const Values& states) {
    Place(rows, attrs.in_data_locs, arguments);
    Place(states, attrs.in_state_locs, arguments);
    Require(std::ranges::all_of(arguments, &Value::defined), "an input of the body is not fed");
    Step step = AsStep(translation.Inline(node.subgraphs[0], arguments), attrs.num_out_data);
    state_count = std::ssize(step.states);
    for (int64_t i = 0; i < state_count; ++i) {
      if (std::ranges::count(sources, i) > 0) continue;
      untaken.push_back(i);
      step.rows.push_back(step.states[i]);
    }
    step.states = Pick(step.states, sources);
    return step;
  });

  Values finals(state_count);
  Place(steps.states, sources, finals);
  for (size_t i = 0; i < untaken.size(); ++i) {
    finals[untaken[i]] =
        Gather(steps.stacked[attrs.num_out_data + i], translation.Scalar(Size(-1)));
  }
  Values outputs = Pick(steps.stacked, AxisRange(0, attrs.num_out_data));
  outputs.insert(outputs.end(), finals.begin(), finals.end());
  return outputs;
}

// MXNet gives a row for each step that is allowed, and never writes those of steps that do not run.
// They are padded flat because, if no step runs, a runtime cannot know the shape of a row.
Value PadRows(Value rows, int64_t count) {
  Sizes shape = rows.shape();
  shape[0] = count;
  const Value flat = Reshape(rows, {-1});
  return Reshape(Pad(flat, {0}, {Product(shape) - flat.size(0)}), shape);
}

// MXNet lets the state of a while loop grow, but the sizes in our body are the same in every step.
void RefuseGrowth(Value state, Value next) {
  for (int64_t axis = 0; state.rank() == next.rank() && axis < state.rank(); ++axis) {
    const Size before = state.size(axis);
    const Size after = next.size(axis);
    const bool comparable =
        (after - before).known() || (!before.known() && (after / before).known());
    if (after == before || !comparable) continue;
    Refuse("a state changes its shape from ", ToString(state.shape()), " to ",
           ToString(next.shape()), " in a step; stop before the loop with --output");
  }
}

Values WhileLoop(Translation& translation, const SourceNode& node, std::span<const Value> inputs,
                 const WhileLoopAttrs& attrs) {
  RequireSubgraphs(node, 2);
  RequireAtLeast(attrs.max_iterations, 1, "max_iterations");
  Ints state_positions;
  for (int64_t i : attrs.func_var_locs) state_positions.push_back(At(attrs.func_input_locs, i));
  const auto arguments = [&](const Values& states, const Ints& positions) {
    Values current(inputs.begin(), inputs.end());
    Place(states, state_positions, current);
    return Pick(current, positions);
  };
  const auto goes_on = [&](const Values& states) {
    return Condition(translation, node.subgraphs[0], arguments(states, attrs.cond_input_locs));
  };
  const auto body = [&](Value, const Values& states) {
    Step step =
        AsStep(translation.Inline(node.subgraphs[1], arguments(states, attrs.func_input_locs)),
               attrs.num_out_data);
    for (size_t k = 0; k < states.size(); ++k) RefuseGrowth(states[k], At(step.states, k));
    step.go_on = goes_on(step.states);
    return step;
  };
  const Values initial = Pick(inputs, state_positions);
  const Steps steps = Loop(translation, attrs.max_iterations, goes_on(initial), initial, body);

  Values outputs;
  for (Value rows : steps.stacked) outputs.push_back(PadRows(rows, attrs.max_iterations));
  outputs.insert(outputs.end(), steps.states.begin(), steps.states.end());
  return outputs;
}

Values Cond(Translation& translation, const SourceNode& node, std::span<const Value> inputs,
            const CondAttrs& attrs) {
  RequireSubgraphs(node, 3);
  return If(
      Condition(translation, node.subgraphs[0], Pick(inputs, attrs.cond_input_locs)),
      [&] { return translation.Inline(node.subgraphs[1], Pick(inputs, attrs.then_input_locs)); },
      [&] { return translation.Inline(node.subgraphs[2], Pick(inputs, attrs.else_input_locs)); });
}

Values CachedOp(Translation& translation, const SourceNode& node, std::span<const Value> inputs,
                const CachedOpAttrs& /*attrs*/) {
  RequireSubgraphs(node, 1);
  return translation.Inline(node.subgraphs[0], inputs);
}

constexpr Translator kControlFlow[] = {
    {"_foreach", Bind<Foreach>},
    {"_npx_foreach", Bind<Foreach>},
    {"_while_loop", Bind<WhileLoop>},
    {"_npx_while_loop", Bind<WhileLoop>},
    {"_cond", Bind<Cond>},
    {"_npx_cond", Bind<Cond>},
    {"_CachedOp", Bind<CachedOp>},
};

}  // namespace

std::span<const Translator> ControlFlowTranslators() { return kControlFlow; }

}  // namespace onnxferry::mxnet
