// The fused recurrent layers. Lengths and clipping follow cuDNN, since no CPU kernel has them.

#include "frontend/mxnet/attrs/rnn.h"

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/quantized.h"

namespace onnxferry::mxnet {
namespace {

using kernels::Add;
using kernels::Multiply;
using kernels::Sigmoid;
using kernels::Tanh;
using Mode = RnnAttrs::Mode;

// One direction of one layer.
struct Cell {
  Tensor input_weight;
  Tensor recurrent_weight;
  Tensor projection;
  Tensor input_bias;
  Tensor recurrent_bias;
  Tensors states;  // h, and for LSTM c.
};

std::vector<Cell> ReadCells(const Tensor& parameters, int64_t features,
                            std::span<const Tensor> states, const RnnAttrs& attrs) {
  const int64_t directions = 1 + attrs.bidirectional;
  const int64_t width = attrs.projection_size.value_or(attrs.state_size);
  Require(states[0].rank() == 3 && states[0].size(0) / directions == attrs.num_layers &&
              states[0].size(2) == width && states.back().size(2) == attrs.state_size,
          "the states do not fit num_layers and state_size");
  const int64_t gates = attrs.mode == Mode::kLstm ? 4 : attrs.mode == Mode::kGru ? 3 : 1;
  const int64_t rows = gates * attrs.state_size;
  int64_t position = 0;
  const auto next = [&](const Shape& shape) {
    const Tensor part = kernels::SliceAxis(parameters, 0, {position, NumElements(shape)});
    position += part.count();
    return kernels::Widened(part.Reshaped(shape));
  };
  std::vector<Cell> cells;
  for (int64_t i = 0; i < attrs.num_layers * directions; ++i) {
    Cell& cell = cells.emplace_back();
    cell.input_weight = next({rows, i < directions ? features : directions * width});
    cell.recurrent_weight = next({rows, width});
    if (attrs.projection_size) cell.projection = next({width, attrs.state_size});
    for (const Tensor& state : states) {
      cell.states.push_back(kernels::Widened(kernels::Pick(state, 0, i)));
    }
  }
  for (Cell& cell : cells) {
    cell.input_bias = next({rows});
    cell.recurrent_bias = next({rows});
  }
  Require(position == parameters.count(), "expected ", position, " parameters, but found ",
          parameters.count());
  return cells;
}

Tensor Clipped(const Tensor& c, const RnnAttrs& attrs) {
  if (!attrs.clip_min) return c;
  return kernels::MapFloats(c, [&]<typename T>(T v) {
    const T low = *attrs.clip_min;
    const T high = *attrs.clip_max;
    return v < low || (attrs.clip_nan && std::isnan(v)) ? low : v > high ? high : v;
  });
}

// `wx` and `wh` are the input's and the state's parts of the gates, with their biases.
Tensors Advance(const Cell& cell, const Tensor& wx, const Tensor& wh, const RnnAttrs& attrs) {
  const Tensor& h = cell.states[0];
  const Tensor sum = Add(wx, wh);
  const auto gate = [&](const Tensor& all, int64_t index) {
    return kernels::SliceAxis(all, 1, {index * attrs.state_size, attrs.state_size});
  };
  if (attrs.mode == Mode::kRelu) return {kernels::Relu(sum)};
  if (attrs.mode == Mode::kTanh) return {Tanh(sum)};
  if (attrs.mode == Mode::kGru) {
    const Tensor r = Sigmoid(gate(sum, 0));
    const Tensor z = Sigmoid(gate(sum, 1));
    const Tensor n = Tanh(Add(gate(wx, 2), Multiply(r, gate(wh, 2))));
    return {Add(n, Multiply(z, kernels::Subtract(h, n)))};
  }
  const Tensor kept = Multiply(cell.states[1], Sigmoid(gate(sum, 1)));
  const Tensor c = Clipped(Add(kept, Multiply(Sigmoid(gate(sum, 0)), Tanh(gate(sum, 2)))), attrs);
  const Tensor output = Multiply(Sigmoid(gate(sum, 3)), Tanh(c));
  return {cell.projection.defined() ? kernels::Linear(output, cell.projection) : output, c};
}

// Leaves the final states in the cell. `lengths` is int64[batch, 1].
Tensor RunCell(Cell& cell, const Tensor& x, const Tensor& lengths, bool backward,
               const RnnAttrs& attrs) {
  const Tensor wx = kernels::Linear(x, cell.input_weight, cell.input_bias);
  const int64_t steps = x.size(0);
  Tensors outputs(steps);
  for (int64_t i = 0; i < steps; ++i) {
    const int64_t t = backward ? steps - 1 - i : i;
    const Tensor wh = kernels::Linear(cell.states[0], cell.recurrent_weight, cell.recurrent_bias);
    const Tensors next = Advance(cell, kernels::Pick(wx, 0, t), wh, attrs);
    const Tensor valid = kernels::MapIn<int64_t>(lengths, [t](int64_t n) { return t < n; });
    outputs[t] = kernels::Where(valid, next[0], Tensor::Zeros(x.dtype(), {}));
    for (size_t k = 0; k < next.size(); ++k) {
      cell.states[k] = kernels::Where(valid, next[k], cell.states[k]);
    }
  }
  return kernels::Stack(outputs, 0);
}

// The last layer's output, and then the final states of all cells if they are asked for.
Tensors RunCells(std::vector<Cell>& cells, Tensor x, const RnnAttrs& attrs,
                 const std::function<Tensor(Cell&, const Tensor&, bool backward)>& run) {
  for (auto cell = cells.begin(); cell != cells.end();) {
    Tensors halves = {run(*cell++, x, false)};
    if (attrs.bidirectional) halves.push_back(run(*cell++, x, true));
    x = kernels::Concat(halves, 2);
  }
  Tensors outputs = {x};
  for (size_t k = 0; attrs.state_outputs && k < cells[0].states.size(); ++k) {
    Tensors finals;
    for (const Cell& cell : cells) finals.push_back(cell.states[k]);
    outputs.push_back(kernels::Stack(finals, 0));
  }
  return outputs;
}

Tensors Rnn(const Tensor& data, const Tensor& parameters, std::span<const Tensor> rest,
            const RnnAttrs& attrs) {
  const size_t state_count = 1 + (attrs.mode == Mode::kLstm);
  Require(rest.size() == state_count + attrs.use_sequence_length, "wrong number of inputs");
  Require(data.rank() == 3, "the data must be [time, batch, features]");
  const Shape column = {data.size(1), 1};
  const Tensor lengths = attrs.use_sequence_length ? rest.back().As(kInt64).Reshaped(column)
                                                   : Tensor::Full(kInt64, column, data.size(0));
  std::vector<Cell> cells = ReadCells(parameters, data.size(2), rest.first(state_count), attrs);

  Tensors outputs = RunCells(cells, kernels::Widened(data), attrs,
                             [&](Cell& cell, const Tensor& x, bool backward) {
                               return RunCell(cell, x, lengths, backward, attrs);
                             });
  for (Tensor& output : outputs) output = output.As(data.dtype());
  return outputs;
}

// The scale of each row of the gates. Past the first layer, MXNet's pointers go their own way.
Tensor WeightScales(const Tensor& parameters, int64_t features, const RnnAttrs& attrs) {
  const int64_t hidden = attrs.state_size;
  const int64_t rows = 4 * hidden;
  const std::span<const float> all = parameters.values<float>();
  std::vector<float> largest(rows);
  const auto look = [&](int64_t at, int64_t columns) {
    Require(at + rows * columns <= std::ssize(all), "MXNet reads past the parameters");
    for (int64_t i = 0; i < rows * columns; ++i) {
      largest[i / columns] = std::max(largest[i / columns], std::abs(all[at + i]));
    }
  };
  int64_t wx = 0;
  for (int direction = 0; direction <= attrs.bidirectional; ++direction) {
    look(wx, features);
    look(wx + rows * features, hidden);
    wx += rows * (features + hidden);
  }
  int64_t wh = wx + rows * features;
  for (int64_t layer = 1; layer < attrs.num_layers; ++layer) {
    if (!attrs.bidirectional && (layer > 1 || features == hidden)) break;
    look(wx, hidden);
    look(wh, hidden);
    wx += 2 * rows * 3 * hidden;
    wh = wx + rows * hidden;
  }
  for (float& each : largest) each = 127 / each;
  return Tensor::Vector(largest);
}

Tensors QuantizedRnn(const Tensor& data, const Tensor& parameters, const Tensor& state,
                     const Tensor& cell_state, const Tensor& scale, const Tensor& shift,
                     const QuantizedRnnAttrs& attrs) {
  std::vector<Cell> cells = ReadCells(parameters, data.size(2), Tensors{state, cell_state}, attrs);
  const Tensor weight_scales = WeightScales(parameters, data.size(2), attrs);
  const auto quantize = [&](const Tensor& x) {
    return Reorder(Add(Multiply(x, scale), shift), 1, kUint8);
  };
  Tensors outputs = RunCells(cells, data, attrs, [&](Cell& cell, const Tensor& x, bool backward) {
    const Tensor both = kernels::Concat(Tensors{cell.input_weight, cell.recurrent_weight}, 1);
    const Tensor weight =
        Reorder(Multiply(both, weight_scales.Reshaped({both.size(0), 1})), 1, kInt8);
    const Tensor row_sums =
        kernels::Reduce(weight.As(kInt32), kernels::Reduction::kSum, {1}, false);
    const Tensor compensation = Multiply(row_sums.As(kFloat32), shift);
    cell.states[0] = quantize(cell.states[0]);
    Tensors steps(x.size(0));
    for (int64_t i = 0; i < x.size(0); ++i) {
      const int64_t t = backward ? x.size(0) - 1 - i : i;
      const Tensor input = kernels::Concat(Tensors{kernels::Pick(x, 0, t), cell.states[0]}, 1);
      const Tensor sums =
          kernels::Subtract(kernels::Linear(input, weight).As(kFloat32), compensation);
      cell.states = Advance(cell, kernels::Divide(sums, Multiply(weight_scales, scale)),
                            Add(cell.input_bias, cell.recurrent_bias), attrs);
      steps[t] = cell.states[0] = quantize(cell.states[0]);
    }
    return kernels::Stack(steps, 0);
  });
  for (Tensor& output : outputs) {
    if (output.dtype() != kUint8) continue;
    output = kernels::Divide(kernels::Subtract(output.As(kFloat32), shift), scale);
  }
  return outputs;
}

Tensor ParamConcat(const Tensor& first, std::span<const Tensor> rest,
                   const RnnParamConcatAttrs& attrs) {
  Tensors parts = {first};
  parts.insert(parts.end(), rest.begin(), rest.end());
  return kernels::Concat(parts, CheckedAxis(attrs.dim, first.rank()));
}

constexpr Reference kRnn[] = {
    {"RNN", Bind<Rnn>, Agreement::kSummed},
    {"_contrib_quantized_rnn", Bind<QuantizedRnn>, Agreement::kQuantized},
    {"_rnn_param_concat", Bind<ParamConcat>, Agreement::kExact},
};

}  // namespace

std::span<const Reference> RnnReferences() { return kRnn; }

}  // namespace onnxferry::mxnet
