// Random operators. ONNX fixes only their distributions; here the draws come from a sequence that
// starts alike in every process, so that a check gives the same verdict each time.

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

// A node with a seed always draws the same. The others draw afresh each time that they run.
std::mt19937_64 EngineFor(const OnnxNode& node) {
  for (const auto& [name, value] : node.attributes) {
    if (name != "seed") continue;
    const auto* whole = std::get_if<int64_t>(&value);  // As Dropout has it.
    return std::mt19937_64(whole ? *whole : std::bit_cast<int32_t>(node.Get<float>(name)));
  }
  thread_local std::minstd_rand seeds;  // NOLINT(bugprone-random-generator-seed): see above.
  return std::mt19937_64(seeds());
}

template <typename Distribution>
Tensor Draw(const OpCall& call, const Shape& shape) {
  std::mt19937_64 engine = EngineFor(call.node);
  Distribution distribution;
  Tensor draws = Tensor::Uninitialized(kFloat64, shape);
  for (double& draw : draws.mutable_values<double>()) draw = distribution(engine);
  return draws;
}

Tensor DrawUnit(const OpCall& call, const Shape& shape) {
  return Draw<std::uniform_real_distribution<>>(call, shape);
}

Tensor Rescale(const Tensor& draws, double scale, double shift) {
  return kernels::MapIn<double>(draws, [=](double draw) { return draw * scale + shift; });
}

Tensor Uniform(const OpCall& call, const Shape& shape) {
  const double low = call.Float("low", 0);
  return Rescale(DrawUnit(call, shape), call.Float("high", 1) - low, low);
}

Tensor Normal(const OpCall& call, const Shape& shape) {
  return Rescale(Draw<std::normal_distribution<>>(call, shape), call.Float("scale", 1),
                 call.Float("mean", 0));
}

using Sampler = Tensor (*)(const OpCall&, const Shape&);

template <Sampler kSampler>
Tensor OfShape(const OpCall& call) {
  return kSampler(call, call.node.Get<Ints>("shape")).As(call.Type("dtype", kFloat32));
}

template <Sampler kSampler>
Tensor Like(const OpCall& call) {
  return kSampler(call, call.input(0).shape()).As(call.Type("dtype", call.input(0).dtype()));
}

Tensor Successes(const OpCall& call, const Shape& shape) {
  return kernels::ZipIn<double>(DrawUnit(call, shape), call.input(0).As(kFloat64), std::less());
}

Tensor Multinomial(const OpCall& call) {
  const Tensor& logits = call.input(0);
  Require(logits.rank() == 2 && logits.size(1) > 0, "expected a row of classes for each batch");
  const int64_t classes = logits.size(1);
  const int64_t samples = call.Int("sample_size", 1);
  const Tensor bounds = kernels::CumulativeSum(kernels::Softmax(logits.As(kFloat64), 1), 1);
  Tensor draws = DrawUnit(call, {logits.size(0), samples});
  int64_t position = 0;
  for (double& draw : draws.mutable_values<double>()) {
    const auto row = bounds.values<double>().subspan(position++ / samples * classes, classes);
    draw = std::upper_bound(row.begin(), row.end() - 1, draw * row.back()) - row.begin();
  }
  return draws.As(call.Type("dtype", kInt32));
}

Tensors Dropout(const OpCall& call) {
  const Tensor& x = call.input(0);
  if (!call.has(2) || !call.input(2).Item<bool>()) {
    return {x, call.output_count() > 1 ? Tensor::Full(kBool, x.shape(), 1) : Tensor()};
  }
  const double ratio = call.has(1) ? call.input(1).Item<double>() : 0.5;
  Require(ratio >= 0 && ratio < 1, "the ratio ", ratio, " is outside [0, 1)");
  const Tensor kept =
      kernels::MapIn<double>(DrawUnit(call, x.shape()), [=](double draw) { return draw >= ratio; });
  const Tensor factors = Rescale(kept.As(kFloat64), 1 / (1 - ratio), 0);
  return {kernels::Multiply(x, factors.As(x.dtype())), kept};
}

constexpr OnnxOp kOps[] = {
    {"Bernoulli", Like<Successes>},       {"Dropout", Dropout},
    {"Multinomial", Multinomial},         {"RandomNormal", OfShape<Normal>},
    {"RandomNormalLike", Like<Normal>},   {"RandomUniform", OfShape<Uniform>},
    {"RandomUniformLike", Like<Uniform>},
};

}  // namespace

std::span<const OnnxOp> RandomOps() { return kOps; }

}  // namespace onnxferry::ops
