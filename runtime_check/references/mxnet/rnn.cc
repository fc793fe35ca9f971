// The fused recurrent layers. Lengths and clipping follow cuDNN, since no CPU kernel has them.

#include "frontend/mxnet/attrs/rnn.h"

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"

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
  if (!attrs.clip_min || !attrs.clip_max) return c;
  return kernels::MapFloats(c, [&]<typename T>(T v) {
    const T low = *attrs.clip_min;
    const T high = *attrs.clip_max;
    return v < low || (attrs.clip_nan && std::isnan(v)) ? low : v > high ? high : v;
  });
}

// `wx` is the input's part of the gates, with its bias.
Tensors Advance(const Cell& cell, const Tensor& wx, const RnnAttrs& attrs) {
  const Tensor& h = cell.states[0];
  const Tensor wh = kernels::Linear(h, cell.recurrent_weight, cell.recurrent_bias);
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
    const Tensors next = Advance(cell, kernels::Pick(wx, 0, t), attrs);
    const Tensor valid = kernels::MapIn<int64_t>(lengths, [t](int64_t n) { return t < n; });
    outputs[t] = kernels::Where(valid, next[0], Tensor::Zeros(x.dtype(), {}));
    for (size_t k = 0; k < next.size(); ++k) {
      cell.states[k] = kernels::Where(valid, next[k], cell.states[k]);
    }
  }
  return kernels::Stack(outputs, 0);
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

  Tensor x = kernels::Widened(data);
  for (auto cell = cells.begin(); cell != cells.end();) {
    Tensors halves = {RunCell(*cell++, x, lengths, /*backward=*/false, attrs)};
    if (attrs.bidirectional) halves.push_back(RunCell(*cell++, x, lengths, true, attrs));
    x = kernels::Concat(halves, 2);
  }
  Tensors outputs = {x.As(data.dtype())};
  for (size_t k = 0; attrs.state_outputs && k < state_count; ++k) {
    Tensors finals;
    for (const Cell& cell : cells) finals.push_back(cell.states[k]);
    outputs.push_back(kernels::Stack(finals, 0).As(data.dtype()));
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
    {"_rnn_param_concat", Bind<ParamConcat>, Agreement::kExact},
};

}  // namespace

std::span<const Reference> RnnReferences() { return kRnn; }

}  // namespace onnxferry::mxnet
