#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

using kernels::Add;
using kernels::Linear;
using kernels::Multiply;
using kernels::Subtract;

using Activation = std::function<Tensor(const Tensor&)>;

// The activations that have no kernel, with the defaults of as many parameters as each takes.
struct Formula {
  std::string_view name;
  std::optional<float> alpha;
  std::optional<float> beta;
  double (*apply)(double x, double alpha, double beta);
};

constexpr Formula kFormulas[] = {
    {"Affine", 1, 0, [](double x, double a, double b) { return a * x + b; }},
    {"Elu", 1, {}, [](double x, double a, double) { return x < 0 ? a * std::expm1(x) : x; }},
    {"HardSigmoid", 0.2, 0.5,
     [](double x, double a, double b) { return std::clamp(a * x + b, 0.0, 1.0); }},
    {"LeakyRelu", 0.01, {}, [](double x, double a, double) { return x < 0 ? a * x : x; }},
    {"ScaledTanh", 1, 1, [](double x, double a, double b) { return a * std::tanh(b * x); }},
    {"Softplus",
     {},
     {},
     [](double x, double, double) {
       return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
     }},
    {"Softsign", {}, {}, [](double x, double, double) { return x / (1 + std::abs(x)); }},
    {"ThresholdedRelu", 1, {}, [](double x, double a, double) { return x > a ? x : 0; }},
};

// Each activation that takes a parameter takes the next that is left.
float TakeParameter(Floats& given, std::optional<float> fallback) {
  if (!fallback || given.empty()) return fallback.value_or(0);
  const float value = given.front();
  given.erase(given.begin());
  return value;
}

Activation ActivationNamed(const std::string& name, Floats& alphas, Floats& betas) {
  if (name == "Sigmoid") return kernels::Sigmoid;
  if (name == "Tanh") return kernels::Tanh;
  if (name == "Relu") return kernels::Relu;
  const Formula* formula = std::ranges::find(kFormulas, name, &Formula::name);
  Require(formula != std::end(kFormulas), "unknown activation \"", name, "\"");
  const auto apply = [formula, alpha = TakeParameter(alphas, formula->alpha),
                      beta = TakeParameter(betas, formula->beta)](double v) {
    return formula->apply(v, alpha, beta);
  };
  return [apply](const Tensor& x) { return kernels::MapFloats(x, apply); };
}

// What one direction's cell needs at every step.
struct Cell {
  const OpCall& call;
  Tensor recurrence;       // [gates * hidden, hidden]
  Tensor recurrence_bias;  // [gates * hidden]
  Tensor peepholes;
  std::vector<Activation> activations;

  Tensor Activate(size_t which, const Tensor& x) const {
    const float* clip = call.node.Find<float>("clip");
    if (!clip) return activations[which](x);
    return activations[which](kernels::MapFloats(x, [bound = *clip](auto v) {
      return v > bound ? bound : v < -bound ? -bound : v;
    }));
  }
  // The part of `x` along `axis` that belongs to some of the gates.
  Tensor Gates(const Tensor& x, int64_t axis, int64_t first, int64_t count = 1) const {
    const int64_t hidden = recurrence.size(1);
    return kernels::SliceAxis(x, axis, {first * hidden, count * hidden});
  }
  Tensor Recur(const Tensor& h) const { return Linear(h, recurrence, recurrence_bias); }
};

// A step takes the input's share of the gates and the states, hidden first, and gives new states.

Tensors RnnStep(const Cell& cell, const Tensor& input, const Tensors& states) {
  return {cell.Activate(0, Add(input, cell.Recur(states[0])))};
}

Tensors GruStep(const Cell& cell, const Tensor& input, const Tensors& states) {
  const Tensor& h = states[0];
  const Tensor recurred = cell.Recur(h);
  const Tensor both = cell.Activate(0, cell.Gates(Add(input, recurred), 1, 0, 2));
  const Tensor update = cell.Gates(both, 1, 0), reset = cell.Gates(both, 1, 1);
  const Tensor memory = cell.call.Flag("linear_before_reset")
                            ? Multiply(reset, cell.Gates(recurred, 1, 2))
                            : cell.Gates(cell.Recur(Multiply(reset, h)), 1, 2);
  const Tensor candidate = cell.Activate(1, Add(cell.Gates(input, 1, 2), memory));
  const Tensor one = Tensor::Full(h.dtype(), {}, 1);
  return {Add(Multiply(Subtract(one, update), candidate), Multiply(update, h))};
}

Tensors LstmStep(const Cell& cell, const Tensor& input, const Tensors& states) {
  enum Gate : std::uint8_t { kInput, kOutput, kForget, kCandidate };
  const Tensor sums = Add(input, cell.Recur(states[0]));
  auto gate = [&](Gate which, const Tensor& c) {
    const Tensor sum = cell.Gates(sums, 1, which);
    if (!cell.peepholes.defined()) return cell.Activate(0, sum);
    return cell.Activate(0, Add(sum, Multiply(cell.Gates(cell.peepholes, 0, which), c)));
  };
  const Tensor admit = gate(kInput, states[1]);
  const Tensor keep = cell.call.Flag("input_forget")
                          ? Subtract(Tensor::Full(admit.dtype(), {}, 1), admit)
                          : gate(kForget, states[1]);
  const Tensor candidate = cell.Activate(1, cell.Gates(sums, 1, kCandidate));
  const Tensor c = Add(Multiply(keep, states[1]), Multiply(admit, candidate));
  return {Multiply(gate(kOutput, c), cell.activations[2](c)), c};
}

struct CellKind {
  int64_t gates;
  size_t states;
  Strings activations;
  Tensors (*step)(const Cell&, const Tensor&, const Tensors&);
};

// Runs a cell over the sequence in each direction. Inside, time is the first axis.
class Recurrence {
 public:
  Recurrence(const OpCall& call, CellKind kind)
      : call_(call),
        kind_(std::move(kind)),
        direction_(call.String("direction", "forward")),
        directions_(direction_ == "bidirectional" ? 2 : 1),
        x_(SwapForLayout(kernels::Widened(call.input(0)))),
        batch_(x_.size(1)),
        hidden_(call.Int("hidden_size", call.input(2).size(-1))) {
    Require(directions_ == 2 || direction_ == "forward" || direction_ == "reverse",
            "unknown direction \"", direction_, "\"");
    if (x_.rank() != 3) Reject("X needs 3 axes, but is ", ToString(x_.type()));
    ReadActivations();
  }

  // Y, and then the last of each state.
  Tensors Run() const {
    std::vector<Tensors> by_output(1 + kind_.states);
    for (int64_t direction = 0; direction < directions_; ++direction) {
      const Tensors outputs = RunDirection(direction);
      for (size_t i = 0; i < outputs.size(); ++i) by_output[i].push_back(outputs[i]);
    }
    const Tensor y = kernels::Stack(by_output[0], 1);
    Tensors outputs = {call_.Flag("layout") ? kernels::MoveAxis(y, 2, 0) : y};
    for (size_t i = 1; i < by_output.size(); ++i) {
      outputs.push_back(SwapForLayout(kernels::Stack(by_output[i], 0)));
    }
    for (Tensor& output : outputs) output = output.As(call_.input(0).dtype());
    return outputs;
  }

 private:
  enum Input : std::uint8_t { kW = 1, kR, kB, kLengths, kInitialStates, kPeepholes = 7 };

  Tensor SwapForLayout(const Tensor& x) const {
    return call_.Flag("layout") ? kernels::MoveAxis(x, 1, 0) : x;
  }

  void ReadActivations() {
    const size_t count = kind_.activations.size();
    const Strings* names = call_.node.Find<Strings>("activations");
    Require(!names || names->size() >= count * directions_, "expected ", count * directions_,
            " activations");
    Floats alphas = call_.node.Get<Floats>("activation_alpha", {});
    Floats betas = call_.node.Get<Floats>("activation_beta", {});
    for (size_t i = 0; i < count * directions_; ++i) {
      activations_[i / count].push_back(
          ActivationNamed(names ? (*names)[i] : kind_.activations[i % count], alphas, betas));
    }
  }

  // One direction's part of an input, which must be of `shape`. Zeros if it is left out.
  Tensor Part(size_t index, int64_t direction, const Shape& shape) const {
    if (index > kR && !call_.has(index)) return Tensor::Zeros(x_.dtype(), shape);
    const bool is_state = index >= kInitialStates && index < kPeepholes;
    const Tensor whole = is_state ? SwapForLayout(call_.input(index)) : call_.input(index);
    Shape expected = shape;
    expected.insert(expected.begin(), directions_);
    if (whole.shape() != expected) {
      Reject("input ", index, " has shape ", ToString(whole.shape()), ", not ", ToString(expected));
    }
    return kernels::Pick(whole, 0, direction).As(x_.dtype());
  }

  // `active` for the sequences that have an element at `time`, and `idle` for the rest.
  Tensor WhileActive(int64_t time, const Tensor& active, const Tensor& idle) const {
    if (!call_.has(kLengths)) return active;
    const Tensor lengths = call_.input(kLengths).As(kInt64).Reshaped({batch_, 1});
    return kernels::Where(kernels::MapIn<int64_t>(lengths, [time](int64_t n) { return time < n; }),
                          active, idle);
  }

  Tensors RunDirection(int64_t direction) const {
    const int64_t width = NumElements(Shape{kind_.gates, hidden_});
    const Tensor recurrence = Part(kR, direction, {width, hidden_});
    const Tensors biases = kernels::Split(Part(kB, direction, {2 * width}), 0, {width, width});
    const Cell cell = {
        call_, recurrence, biases[1],
        call_.has(kPeepholes) ? Part(kPeepholes, direction, {3 * hidden_}) : Tensor(),
        activations_[direction]};
    const Tensor inputs = Linear(x_, Part(kW, direction, {width, x_.size(2)}), biases[0]);
    Tensors states;
    for (size_t i = 0; i < kind_.states; ++i) {
      states.push_back(Part(kInitialStates + i, direction, {batch_, hidden_}));
    }

    const Tensor zero = Tensor::Zeros(x_.dtype(), {});
    Tensor y = Tensor::Zeros(x_.dtype(), {x_.size(0), batch_, hidden_});
    const int64_t steps = y.count() == 0 ? 0 : x_.size(0);
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t time = direction == 1 || direction_ == "reverse" ? steps - 1 - step : step;
      const Tensors next = kind_.step(cell, kernels::Pick(inputs, 0, time), states);
      for (size_t i = 0; i < next.size(); ++i) states[i] = WhileActive(time, next[i], states[i]);
      const Tensor h = WhileActive(time, next[0], zero);
      std::memcpy(&y.mutable_bytes()[time * h.bytes().size()], h.bytes().data(), h.bytes().size());
    }
    // The specification is silent on an empty sequence. ONNX Runtime ends it with zeros.
    for (Tensor& state : states) state = WhileActive(0, state, zero);
    states.insert(states.begin(), y);
    return states;
  }

  const OpCall& call_;
  CellKind kind_;
  std::string direction_;
  int64_t directions_;
  Tensor x_;
  int64_t batch_;
  int64_t hidden_;
  std::vector<Activation> activations_[2];
};

Tensors Rnn(const OpCall& call) { return Recurrence(call, {1, 1, {"Tanh"}, RnnStep}).Run(); }

Tensors Gru(const OpCall& call) {
  return Recurrence(call, {3, 1, {"Sigmoid", "Tanh"}, GruStep}).Run();
}

Tensors Lstm(const OpCall& call) {
  return Recurrence(call, {4, 2, {"Sigmoid", "Tanh", "Tanh"}, LstmStep}).Run();
}

constexpr OnnxOp kOps[] = {{"GRU", Gru}, {"LSTM", Lstm}, {"RNN", Rnn}};

}  // namespace

std::span<const OnnxOp> RecurrentOps() { return kOps; }

}  // namespace onnxferry::ops
