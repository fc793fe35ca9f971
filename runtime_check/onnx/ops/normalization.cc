#include "runtime_check/kernels/normalization.h"

#include <cmath>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

using kernels::Widened;

float EpsilonOf(const OpCall& call) { return call.Float("epsilon", 1e-5F); }

Tensors BatchNormalization(const OpCall& call) {
  const Tensor& x = call.input(0);
  auto normalize = [&](const kernels::Moments& moments) {
    const Tensor channels = x.rank() == 1 ? x.Reshaped({x.count(), 1}) : x;
    return kernels::NormalizeChannels(channels, 1, moments, EpsilonOf(call), call.input(1),
                                      call.input(2))
        .Reshaped(x.shape());
  };
  if (!call.Flag("training_mode")) return {normalize({call.input(3), call.input(4)})};

  const kernels::Moments batch = kernels::ChannelMoments(x, 1);
  auto updated = [momentum = call.Float("momentum", 0.9F)](const Tensor& running,
                                                           const Tensor& now) {
    auto blend = [momentum](double a, double b) { return a * momentum + b * (1 - momentum); };
    return kernels::ZipIn<double>(running.As(kFloat64), now, blend).As(running.dtype());
  };
  return {normalize(batch), updated(call.input(3), batch.mean),
          updated(call.input(4), batch.variance)};
}

Tensor InstanceNormalization(const OpCall& call) {
  const Tensor& x = call.input(0);
  const Tensor y = kernels::Standardize(Widened(x), 2, x.rank(), EpsilonOf(call)).values;
  return kernels::ScaleAndShift(y, 1, call.input(1), call.input(2)).As(x.dtype());
}

Tensors LayerNormalization(const OpCall& call) {
  const Tensor& x = call.input(0);
  const int64_t axis = ResolveAxis(call.Int("axis", -1), x.rank());
  const double epsilon = EpsilonOf(call);
  const auto [values, moments] = kernels::Standardize(Widened(x), axis, x.rank(), epsilon);
  const Tensor &scale = call.input(1), shift = call.optional(2);
  const Shape normalized(x.shape().begin() + axis, x.shape().end());
  Tensor y;
  if (scale.shape() == normalized && (!shift.defined() || shift.shape() == normalized)) {
    y = kernels::ScaleAndShift(values, axis, scale, shift);
  } else {
    y = kernels::ScaleAndShift(values, 0, kernels::Expand(scale, x.shape()),
                               shift.defined() ? kernels::Expand(shift, x.shape()) : shift);
  }
  const DType stash = call.Type("stash_type", kFloat32);
  const Tensor inverse_deviation = kernels::MapIn<double>(
      moments.variance, [epsilon](double v) { return 1 / std::sqrt(v + epsilon); });
  return {y.As(x.dtype()), moments.mean.As(stash), inverse_deviation.As(stash)};
}

Tensor GroupNormalization(const OpCall& call) {
  const Tensor& x = call.input(0);
  const int64_t groups = call.Int("num_groups");
  Require(groups > 0 && x.size(1) % groups == 0, x.size(1), " channels do not make ", groups,
          " groups");
  if (x.count() == 0) return x;
  const Tensor grouped = Widened(x).Reshaped({x.size(0), groups, x.count() / x.size(0) / groups});
  Tensor y = kernels::Standardize(grouped, 2, 3, EpsilonOf(call)).values;
  // The parameters belong to channels since opset 21, and to groups before.
  if (call.opset() >= 21) y = y.Reshaped(x.shape());
  return kernels::ScaleAndShift(y, 1, call.input(1), call.input(2))
      .Reshaped(x.shape())
      .As(x.dtype());
}

Tensor LpNormalization(const OpCall& call) {
  const Tensor x = Widened(call.input(0));
  const int64_t p = call.Int("p", 2);
  Require(p == 1 || p == 2, "p is ", p, ", but must be 1 or 2");
  const Tensor sums = kernels::Reduce(
      kernels::MapFloats(x, [p](auto v) { return p == 1 ? std::abs(v) : v * v; }),
      kernels::Reduction::kSum, {ResolveAxis(call.Int("axis", -1), x.rank())}, /*keep_dims=*/true);
  const Tensor norms =
      p == 1 ? sums : kernels::MapFloats(sums, [](auto v) { return std::sqrt(v); });
  return kernels::ZipFloats(x, norms, [](auto v, auto norm) { return norm == 0 ? 0 : v / norm; })
      .As(call.input(0).dtype());
}

Tensor Lrn(const OpCall& call) {
  const int64_t size = call.Int("size");
  Require(size > 0, "size is ", size, ", but must be positive");
  return kernels::NormalizeLocalResponse(
      call.input(0), {.before = (size - 1) / 2,
                      .after = size / 2,
                      .bias = call.Float("bias", 1),
                      .scale = call.Float("alpha", 1e-4F) / static_cast<double>(size),
                      .power = call.Float("beta", 0.75F)});
}

constexpr OnnxOp kOps[] = {
    {"BatchNormalization", BatchNormalization},
    {"GroupNormalization", GroupNormalization},
    {"InstanceNormalization", InstanceNormalization},
    {"LayerNormalization", LayerNormalization},
    {"LpNormalization", LpNormalization},
    {"LRN", Lrn},
};

}  // namespace

std::span<const OnnxOp> NormalizationOps() { return kOps; }

}  // namespace onnxferry::ops
