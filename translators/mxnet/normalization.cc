#include "frontend/mxnet/attrs/normalization.h"

#include "onnx_emit/layers.h"
#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Demands vectors of the size of `axis`.
ScaleAndShift Affine(Value x, int64_t axis, Value gamma, Value beta) {
  RequireFloat(x, "the data");
  RequireShape(gamma, {x.size(axis)}, "gamma");
  RequireShape(beta, {x.size(axis)}, "beta");
  return {.scale = gamma, .shift = beta};
}

Value Normalized(Value x, Value gamma, Value beta, Value mean, Value variance,
                 const BatchNormAttrs& attrs) {
  ScaleAndShift affine = Affine(x, attrs.axis, gamma, beta);
  RequireShape(mean, gamma.shape(), "the moving mean");
  RequireShape(variance, gamma.shape(), "the moving variance");
  if (attrs.fix_gamma) affine.scale = FullLike(gamma, 1);
  return BatchNormalization(x, attrs.axis, mean, variance, attrs.eps, affine);
}

Values BatchNormV1(Value x, Value gamma, Value beta, Value mean, Value variance,
                   const BatchNormAttrs& attrs) {
  const Value y = Normalized(x, gamma, beta, mean, variance, attrs);
  return attrs.output_mean_var ? Values{y, mean, variance} : Values{y};
}

// What it calls the variance is the reciprocal of the deviation.
Values BatchNorm(Value x, Value gamma, Value beta, Value mean, Value variance,
                 const BatchNormAttrs& attrs) {
  Values outputs = BatchNormV1(x, gamma, beta, mean, variance, attrs);
  if (attrs.output_mean_var) outputs[2] = 1 / Sqrt(variance + attrs.eps);
  return outputs;
}

Values BatchNormWithRelu(Value x, Value gamma, Value beta, Value mean, Value variance,
                         const BatchNormAttrs& attrs) {
  Values outputs = BatchNorm(x, gamma, beta, mean, variance, attrs);
  outputs[0] = Relu(outputs[0]);
  return outputs;
}

Value SyncBatchNorm(Value x, Value gamma, Value beta, Value mean, Value variance,
                    const SyncBatchNormAttrs& attrs) {
  return Normalized(x, gamma, beta, mean, variance, attrs);
}

Values LayerNorm(Value x, Value gamma, Value beta, const LayerNormAttrs& attrs) {
  const Value y = LayerNormalization(x, attrs.axis, attrs.eps, Affine(x, attrs.axis, gamma, beta));
  if (!attrs.output_mean_var) return {y};
  const Standardized standard = Standardize(x, {attrs.axis}, attrs.eps);
  return {y, Cast(standard.mean, x.dtype()), Cast(standard.deviation, x.dtype())};
}

Value InstanceNorm(Value x, Value gamma, Value beta, const InstanceNormAttrs& attrs) {
  RequireRankAtLeast(x, 3, "the data");
  return InstanceNormalization(x, attrs.eps, Affine(x, 1, gamma, beta));
}

// MXNet 1 has a gamma and a beta for each group, and MXNet 2 for each channel.
Values GroupNorm(Value x, Value gamma, Value beta, const GroupNormAttrs& attrs) {
  RequireRankAtLeast(x, 3, "the data");
  RequireRank(gamma, 1, "gamma");
  const int64_t groups = attrs.num_groups;
  const bool per_channel = gamma.size(0).known() ? gamma.size(0) != groups : attrs.is_mxnet2;
  const Size channels = x.size(1);
  Require(!channels.known() || channels.number() % groups == 0, "num_groups=", groups,
          " does not divide the ", ToString(channels), " channels");
  const Value grouped = Reshape(x, {x.size(0), groups, channels / groups * Product(x.sizes(2))});

  Value y;
  if (per_channel) {
    Affine(x, 1, gamma, beta);
    const Value wide = WidenHalf(grouped);
    const auto all = [&](double number) {
      return Full(x.builder(), wide.dtype(), {groups}, number);
    };
    y = Reshape(InstanceNormalization(wide, attrs.eps, {all(1), all(0)}), x.shape());
    y = y * AlongAxis(WidenHalf(gamma), x, 1) + AlongAxis(WidenHalf(beta), x, 1);
    y = Cast(y, x.dtype());
  } else {
    y = Reshape(InstanceNormalization(grouped, attrs.eps, Affine(grouped, 1, gamma, beta)),
                x.shape());
  }
  if (!attrs.output_mean_var) return {y};
  const Standardized standard = Standardize(grouped, {2}, attrs.eps);
  return {y, Cast(Squeeze(standard.mean, {2}), x.dtype()),
          Cast(Squeeze(standard.deviation, {2}), x.dtype())};
}

Value L2Normalization(Value x, const L2NormalizationAttrs& attrs) {
  using enum L2NormalizationAttrs::Mode;
  RequireRankAtLeast(x, attrs.mode == kInstance ? 1 : 3, "the data");
  RequireFloat(x, "the data");
  const Ints axes =
      AxisRange(attrs.mode == kSpatial ? 2 : 1, attrs.mode == kChannel ? 2 : x.rank());
  const Value wide = WidenHalf(x);
  return Cast(wide / Sqrt(ReduceSum(wide * wide, axes, /*keepdims=*/true) + attrs.eps), x.dtype());
}

Value LocalResponse(Value x, const LocalResponseAttrs& attrs) {
  RequireRank(x, 4, "the data");
  RequireFloat(x, "the data");
  // An even nsize still divides the sum, but the window is one channel shorter.
  const int64_t size = attrs.nsize - (attrs.nsize + 1) % 2;
  const float alpha = attrs.alpha * (static_cast<double>(size) / attrs.nsize);
  return LocalResponseNormalization(x, size, alpha, attrs.beta, attrs.knorm);
}

constexpr Translator kNormalization[] = {
    {"BatchNorm", Bind<BatchNorm>},
    {"BatchNorm_v1", Bind<BatchNormV1>},
    {"CuDNNBatchNorm", Bind<BatchNorm>},
    {"_contrib_BatchNormWithReLU", Bind<BatchNormWithRelu>},
    {"_sg_onednn_batch_norm", Bind<BatchNormWithRelu>},
    {"_contrib_SyncBatchNorm", Bind<SyncBatchNorm>},
    {"LayerNorm", Bind<LayerNorm>},
    {"InstanceNorm", Bind<InstanceNorm>},
    {"GroupNorm", Bind<GroupNorm>},
    {"L2Normalization", Bind<L2Normalization>},
    {"LRN", Bind<LocalResponse>},
};

}  // namespace

std::span<const Translator> NormalizationTranslators() { return kNormalization; }

}  // namespace onnxferry::mxnet
