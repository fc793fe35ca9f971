// The fused recurrent layers.

#include "frontend/mxnet/attrs/rnn.h"

#include "onnx_emit/layers.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/quantized.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

using Mode = RnnAttrs::Mode;

struct Geometry {
  explicit Geometry(const RnnAttrs& attrs)
      : directions(attrs.bidirectional ? 2 : 1),
        gates(attrs.mode == Mode::kLstm  ? 4
              : attrs.mode == Mode::kGru ? 3
                                         : 1),
        hidden(attrs.state_size),
        projected(attrs.projection_size.value_or(0)),
        output(attrs.projection_size.value_or(attrs.state_size)) {}

  Size Rows() const { return Size(gates) * hidden; }
  // Of one direction of one layer.
  Size WeightCount(const Size& features) const {
    return Rows() * (features + output) + Size(projected) * hidden;
  }

  int64_t directions;
  int64_t gates;
  int64_t hidden;
  int64_t projected;
  int64_t output;
};

// Each has the directions as its first axis.
struct Layer {
  Value input_weight;      // [gates * hidden, features]
  Value recurrent_weight;  // [gates * hidden, output]
  Value projection;        // [output, hidden], if there is one.
  Value biases;            // [2, gates * hidden]: of the input, then of the state.
  Values states;           // [batch, output], and for LSTM the cell, [batch, hidden].
};

struct LayerResult {
  Value output;  // [time, batch, directions * output]
  Values states;
};

// The parameter vector holds the weights of all layers and directions, and then all their biases.
std::vector<Layer> Unpack(Value packed, const Size& given_features, const RnnAttrs& attrs) {
  const Geometry geometry(attrs);
  const Size directions = geometry.directions;
  const Size rows = geometry.Rows();
  const Size inner_features = directions * geometry.output;
  const Size bias_count = directions * 2 * rows;
  const Size later_count =
      directions * geometry.WeightCount(inner_features) * (attrs.num_layers - 1) +
      bias_count * attrs.num_layers;
  RequireRank(packed, 1, "the parameter vector");
  Size features = given_features;
  if (!features.known() && packed.size(0).known()) {
    const Size first_count = (packed.size(0) - later_count) / directions;
    const Size expected = Max((first_count - geometry.WeightCount(0)) / rows, 1);
    features = RequireEqual(features, expected, "the number of input features");
  }
  const Size count = directions * geometry.WeightCount(features) + later_count;
  RequireEqual(packed.size(0), count, "the length of the parameter vector");

  std::vector<Layer> layers(attrs.num_layers);
  Size taken = 0;
  const auto take = [&](const Sizes& shape) {
    const Size length = Product(shape);
    return Reshape(Narrow(packed, 0, std::exchange(taken, taken + length), length), shape);
  };
  for (Layer& layer : layers) {
    const Value weights = take({directions, geometry.WeightCount(features)});
    const auto matrix = [&](const Size& begin, const Size& height, const Size& width) {
      return Reshape(Narrow(weights, 1, begin, height * width), {directions, height, width});
    };
    layer.input_weight = matrix(0, rows, features);
    layer.recurrent_weight = matrix(rows * features, rows, geometry.output);
    if (attrs.projection_size) {
      layer.projection =
          matrix(rows * (features + geometry.output), geometry.output, geometry.hidden);
    }
    features = inner_features;
  }
  for (Layer& layer : layers) layer.biases = take({directions, 2, rows});
  return layers;
}

// MXNet stores an LSTM's gates as i, f, c, o and a GRU's as r, z, h. ONNX wants i, o, f, c and
// z, r, h.
Value InOnnxGateOrder(Value x, int64_t axis, const Geometry& geometry) {
  if (geometry.gates == 1) return x;
  Sizes by_gate = x.shape();
  by_gate[axis] = geometry.hidden;
  by_gate.insert(by_gate.begin() + axis, geometry.gates);
  const Value order = x.builder().Vector(geometry.gates == 4 ? Sizes{0, 3, 1, 2} : Sizes{1, 0, 2});
  return Reshape(Gather(Reshape(x, by_gate), order, axis), x.shape());
}

LayerResult AsOnnxLayer(Value x, const Layer& layer, Value lengths, const RnnAttrs& attrs) {
  const Geometry geometry(attrs);
  std::string op = "RNN";
  OnnxAttributes attributes = {{"hidden_size", geometry.hidden}};
  if (attrs.bidirectional) attributes.emplace_back("direction", "bidirectional");
  switch (attrs.mode) {
    case Mode::kRelu:
      attributes.emplace_back("activations", Strings(geometry.directions, "Relu"));
      break;
    case Mode::kTanh:
      break;
    case Mode::kLstm:
      op = "LSTM";
      break;
    case Mode::kGru:
      op = "GRU";
      attributes.emplace_back("linear_before_reset", int64_t{1});
      break;
  }
  Values operands = {x, InOnnxGateOrder(layer.input_weight, 1, geometry),
                     InOnnxGateOrder(layer.recurrent_weight, 1, geometry),
                     Reshape(InOnnxGateOrder(layer.biases, 2, geometry),
                             {geometry.directions, geometry.Rows() * 2}),
                     lengths};
  std::vector<Sizes> shapes = {{x.size(0), geometry.directions, x.size(1), geometry.hidden}};
  for (Value state : layer.states) {
    operands.push_back(state);
    shapes.push_back(state.shape());
  }
  const Values results = EmitMany(op, operands, shapes.size(), attributes, shapes);
  const Value output = attrs.bidirectional ? Reshape(Transpose(results[0], {0, 2, 1, 3}),
                                                     {x.size(0), x.size(1), 2 * geometry.hidden})
                                           : Squeeze(results[0], {1});
  return {output, {results.begin() + 1, results.end()}};
}

Value ClipCell(Value cell, const RnnAttrs& attrs) {
  if (!attrs.clip_min) return cell;
  if (attrs.clip_nan) cell = Where(IsNaN(cell), *attrs.clip_min, cell);
  return Clip(cell, *attrs.clip_min, *attrs.clip_max);
}

// The next states, before any projection, given what the input and the state add to the gates.
Values NextStates(Value from_input, Value from_state, const Values& states, const RnnAttrs& attrs) {
  const Sizes widths(Geometry(attrs).gates, attrs.state_size);
  if (attrs.mode == Mode::kGru) {
    const Values input = Split(from_input, 1, widths);
    const Values state = Split(from_state, 1, widths);
    const Value reset = Sigmoid(input[0] + state[0]);
    const Value update = Sigmoid(input[1] + state[1]);
    return {(1 - update) * Tanh(input[2] + reset * state[2]) + update * states[0]};
  }
  const Value sum = from_input + from_state;
  if (attrs.mode != Mode::kLstm) return {attrs.mode == Mode::kRelu ? Relu(sum) : Tanh(sum)};
  const Values gates = Split(sum, 1, widths);
  const Value cell =
      ClipCell(Sigmoid(gates[1]) * states[1] + Sigmoid(gates[0]) * Tanh(gates[2]), attrs);
  return {Sigmoid(gates[3]) * Tanh(cell), cell};
}

Value Row(Value x, int64_t index) { return Gather(x, x.builder().Scalar(Size(index))); }

Value InOrder(Value steps, int64_t direction) {
  return direction == 0 ? steps : Slice(steps, {{.axis = 0, .step = -1}});
}

Steps ScanDirection(Value x, const Layer& layer, int64_t direction, Value lengths,
                    const RnnAttrs& attrs) {
  const auto own = [&](Value part) { return WidenHalf(Row(part, direction)); };
  const Value biases = own(layer.biases);
  const Value recurrent_weight = own(layer.recurrent_weight);
  const Value projection = layer.projection.defined() ? own(layer.projection) : Value();
  Values sequences = {
      InOrder(Linear(WidenHalf(x), own(layer.input_weight), Row(biases, 0)), direction)};
  if (lengths.defined()) {
    const Value time = Unsqueeze(Iota(x.builder(), x.size(0)), {1, 2});
    sequences.push_back(InOrder(time < Unsqueeze(Cast(lengths, kInt64), {1}), direction));
  }
  Values initial;
  for (Value state : layer.states) initial.push_back(own(state));

  return Scan(sequences, initial, [&](const Values& rows, const Values& states) -> Step {
    const Value from_state = Linear(states[0], recurrent_weight, Row(biases, 1));
    Values next = NextStates(rows[0], from_state, states, attrs);
    if (projection.defined()) next[0] = Linear(next[0], projection, Value());
    if (!lengths.defined()) return {next, {next[0]}};
    // In the padding, the states stand still and the output is zero.
    const Value output = Where(rows[1], next[0], 0);
    for (size_t i = 0; i < next.size(); ++i) next[i] = Where(rows[1], next[i], states[i]);
    return {next, {output}};
  });
}

// `scan` runs one direction, and stacks its outputs in the order of that direction.
LayerResult JoinDirections(const Layer& layer, const std::function<Steps(int64_t)>& scan) {
  Values outputs;
  std::vector<Values> finals(layer.states.size());
  for (int64_t direction = 0; direction < layer.biases.size(0).number(); ++direction) {
    const Steps steps = scan(direction);
    outputs.push_back(InOrder(steps.stacked[0], direction));
    for (size_t i = 0; i < finals.size(); ++i) finals[i].push_back(steps.states[i]);
  }
  LayerResult result = {Concat(outputs, 2)};
  for (const Values& parts : finals) result.states.push_back(Stack(parts, 0));
  return result;
}

LayerResult AsScans(Value x, const Layer& layer, Value lengths, const RnnAttrs& attrs) {
  LayerResult result = JoinDirections(
      layer, [&](int64_t direction) { return ScanDirection(x, layer, direction, lengths, attrs); });
  result.output = Cast(result.output, x.dtype());
  for (Value& state : result.states) state = Cast(state, x.dtype());
  return result;
}

void HandOutStates(std::span<const Value> states, const Size& batch, const RnnAttrs& attrs,
                   std::vector<Layer>& layers) {
  const Geometry geometry(attrs);
  for (size_t i = 0; i < states.size(); ++i) {
    RequireSameDType(layers[0].biases, states[i]);
    RequireShape(
        states[i],
        {attrs.num_layers * geometry.directions, batch, i == 0 ? geometry.output : geometry.hidden},
        i == 0 ? "the state" : "the cell state");
    const Values parts = Split(states[i], 0, Sizes(layers.size(), geometry.directions));
    for (size_t at = 0; at < layers.size(); ++at) layers[at].states.push_back(parts[at]);
  }
}

// The last layer's output, and then the final states of all if they are asked for.
Values RunLayers(Value x, const std::vector<Layer>& layers, const RnnAttrs& attrs,
                 const std::function<LayerResult(Value, const Layer&)>& run) {
  std::vector<Values> finals(attrs.state_outputs ? layers[0].states.size() : 0);
  for (const Layer& layer : layers) {
    const LayerResult result = run(x, layer);
    x = result.output;
    for (size_t i = 0; i < finals.size(); ++i) finals[i].push_back(result.states[i]);
  }
  Values outputs = {x};
  for (const Values& parts : finals) outputs.push_back(Concat(parts, 0));
  return outputs;
}

// `rest` is the initial states, and then the lengths if they are used.
Values Rnn(Value x, Value packed, std::span<const Value> rest, const RnnAttrs& attrs) {
  const size_t state_count = attrs.mode == Mode::kLstm ? 2 : 1;
  const size_t expected = state_count + attrs.use_sequence_length;
  Require(rest.size() == expected, "expected ", expected + 2, " inputs, but found ",
          rest.size() + 2);
  RequireRank(x, 3, "the data");
  RequireFloat(x, "the data");
  RequireSameDType(x, packed);
  std::vector<Layer> layers = Unpack(packed, x.size(2), attrs);
  HandOutStates(rest.first(state_count), x.size(1), attrs, layers);
  Value lengths;
  if (attrs.use_sequence_length) {
    RequireShape(rest.back(), {x.size(1)}, "the lengths");
    lengths = Cast(rest.back(), kInt32);
  }

  // ONNX's LSTM has no projection, and its `clip` limits the gates' inputs, not the cell.
  const bool needs_scan = attrs.projection_size || attrs.clip_min || x.dtype() == kFloat64;
  return RunLayers(x, layers, attrs, [&](Value input, const Layer& layer) {
    return (needs_scan ? AsScans : AsOnnxLayer)(input, layer, lengths, attrs);
  });
}

// One scale for each row of the gates, in all layers. MXNet looks at the whole of the first layer,
// but only at two squares of the parameter vector for each later run of layers that oneDNN fuses.
Value RowScales(Value packed, const Layer& first, const RnnAttrs& attrs) {
  const Geometry geometry(attrs);
  const Size rows = geometry.Rows();
  const Size features = first.input_weight.size(2);
  const Size square = rows * geometry.hidden;
  Value reach = ReduceMax(Abs(Concat({first.input_weight, first.recurrent_weight}, 2)), {0, 2});
  const int64_t runs = attrs.bidirectional ? attrs.num_layers
                                           : std::min<int64_t>(attrs.num_layers,
                                                               features == geometry.hidden ? 1 : 2);
  Size start = geometry.WeightCount(features) * geometry.directions;
  for (int64_t run = 1; run < runs; ++run) {
    for (const Size& begin : {start, start + (run == 1 ? rows * features : square)}) {
      if ((begin + square).number() > packed.size(0).number()) {
        Refuse("MXNet reads this layer's scales from beyond the end of its parameters");
      }
      const Value part = Reshape(Narrow(packed, 0, begin, square), {rows, geometry.hidden});
      reach = Maximum(reach, ReduceMax(Abs(part), {1}));
    }
    start = start + geometry.WeightCount(2 * geometry.hidden) * 2;
  }
  return 127 / reach;
}

// The data and the hidden state are uint8, and stand for (q - shift) / scale.
struct LstmScales {
  Value scale;
  Value shift;
  Value of_rows;

  Value Quantized(Value x) const { return RoundTo(x * scale + shift, kUint8); }
  Value Real(Value q) const { return (Cast(q, kFloat32) - shift) / scale; }
};

Steps ScanIntegers(Value x, const Layer& layer, int64_t direction, const LstmScales& scales,
                   const RnnAttrs& attrs) {
  const auto integers = [&](Value weight) {
    return RoundTo(Transpose(Row(weight, direction), {1, 0}) * scales.of_rows, kInt8);
  };
  const Value input_weight = integers(layer.input_weight);
  const Value recurrent_weight = integers(layer.recurrent_weight);
  // A product with ones folds into a constant, which a cast to int32 would not.
  const auto column_sums = [&](Value weight) {
    return MatMulInteger(Full(x.builder(), kUint8, {1, weight.size(0)}, 1), weight);
  };
  const Value offset =
      Cast(column_sums(input_weight) + column_sums(recurrent_weight), kFloat32) * scales.shift;
  const Value divisor = scales.of_rows * scales.scale;
  const Value bias = ReduceSum(Row(layer.biases, direction), {0});
  const Values initial = {scales.Quantized(Row(layer.states[0], direction)),
                          Row(layer.states[1], direction)};
  const Values sequences = {InOrder(MatMulInteger(x, input_weight), direction)};
  Steps steps = Scan(sequences, initial, [&](const Values& rows, const Values& states) -> Step {
    const Value sums = Cast(rows[0] + MatMulInteger(states[0], recurrent_weight), kFloat32);
    Values next = NextStates((sums - offset) / divisor, bias, states, attrs);
    next[0] = scales.Quantized(next[0]);
    return {next, {next[0]}};
  });
  steps.states[0] = scales.Real(steps.states[0]);
  return steps;
}

Values QuantizedLstm(Value x, Value packed, Value state, Value cell, Value scale, Value shift,
                     const QuantizedRnnAttrs& attrs) {
  RequireRank(x, 3, "the data");
  RequireDType(x, kUint8, "the data");
  RequireDType(packed, kFloat32, "the parameter vector");
  for (Value number : {scale, shift}) RequireShape(number, {1}, "the scale and the shift");
  std::vector<Layer> layers = Unpack(packed, x.size(2), attrs);
  HandOutStates(Values{state, cell}, x.size(1), attrs, layers);
  const LstmScales scales = {scale, shift, RowScales(packed, layers[0], attrs)};
  Values outputs = RunLayers(x, layers, attrs, [&](Value input, const Layer& layer) {
    return JoinDirections(layer, [&](int64_t direction) {
      return ScanIntegers(input, layer, direction, scales, attrs);
    });
  });
  outputs[0] = scales.Real(outputs[0]);
  return outputs;
}

Value JoinParameters(std::span<const Value> parts, const RnnParamConcatAttrs& attrs) {
  return Concat({parts.begin(), parts.end()}, attrs.dim);
}

constexpr Translator kRnn[] = {
    {"RNN", Bind<Rnn>},
    {"_contrib_quantized_rnn", Bind<QuantizedLstm>},
    {"_rnn_param_concat", Bind<JoinParameters>},
};

}  // namespace

std::span<const Translator> RnnTranslators() { return kRnn; }

}  // namespace onnxferry::mxnet
