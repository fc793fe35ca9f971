#include "frontend/mxnet/attrs/normalization.h"

#include <cmath>

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/normalization.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensor Deviation(const Tensor& variance, double eps) {
  return kernels::MapIn<double>(variance, [eps](double v) { return std::sqrt(v + eps); });
}

Tensors BatchNormV1(const Tensor& x, const Tensor& gamma, const Tensor& beta, const Tensor& mean,
                    const Tensor& variance, const BatchNormAttrs& attrs) {
  const Tensor scale = attrs.fix_gamma ? Tensor::Full(gamma.dtype(), gamma.shape(), 1) : gamma;
  const Tensor y = kernels::NormalizeChannels(x, CheckedAxis(attrs.axis, x.rank()),
                                              {mean, variance}, attrs.eps, scale, beta);
  return attrs.output_mean_var ? Tensors{y, mean, variance} : Tensors{y};
}

Tensors BatchNorm(const Tensor& x, const Tensor& gamma, const Tensor& beta, const Tensor& mean,
                  const Tensor& variance, const BatchNormAttrs& attrs) {
  Tensors outputs = BatchNormV1(x, gamma, beta, mean, variance, attrs);
  if (attrs.output_mean_var) {
    outputs[2] =
        kernels::MapIn<double>(Deviation(variance, attrs.eps), [](double v) { return 1 / v; });
  }
  return outputs;
}

Tensors BatchNormWithRelu(const Tensor& x, const Tensor& gamma, const Tensor& beta,
                          const Tensor& mean, const Tensor& variance, const BatchNormAttrs& attrs) {
  Tensors outputs = BatchNorm(x, gamma, beta, mean, variance, attrs);
  outputs[0] = kernels::Relu(outputs[0]);
  return outputs;
}

Tensors SyncBatchNorm(const Tensor& x, const Tensor& gamma, const Tensor& beta, const Tensor& mean,
                      const Tensor& variance, const SyncBatchNormAttrs& attrs) {
  return BatchNormV1(x, gamma, beta, mean, variance, attrs);
}

Tensors LayerNorm(const Tensor& x, const Tensor& gamma, const Tensor& beta,
                  const LayerNormAttrs& attrs) {
  const int64_t axis = CheckedAxis(attrs.axis, x.rank());
  const auto [values, moments] =
      kernels::Standardize(kernels::Widened(x), axis, axis + 1, attrs.eps);
  const Tensor y = kernels::ScaleAndShift(values, axis, gamma, beta).As(x.dtype());
  if (!attrs.output_mean_var) return {y};
  return {y, moments.mean.As(x.dtype()), Deviation(moments.variance, attrs.eps).As(x.dtype())};
}

Tensor InstanceNorm(const Tensor& x, const Tensor& gamma, const Tensor& beta,
                    const InstanceNormAttrs& attrs) {
  const Tensor values = kernels::Standardize(kernels::Widened(x), 2, x.rank(), attrs.eps).values;
  return kernels::ScaleAndShift(values, 1, gamma, beta).As(x.dtype());
}

// Gamma and beta have an element for each group, or for each channel.
Tensors GroupNorm(const Tensor& x, const Tensor& gamma, const Tensor& beta,
                  const GroupNormAttrs& attrs) {
  const Shape groups = {x.size(0), attrs.num_groups};
  Shape split = x.shape();
  split[1] = x.size(1) / attrs.num_groups;
  split.insert(split.begin() + 1, attrs.num_groups);
  const auto [values, moments] =
      kernels::Standardize(kernels::Widened(x).Reshaped(split), 2, x.rank() + 1, attrs.eps);
  const Tensor unscaled = gamma.count() == attrs.num_groups ? values : values.Reshaped(x.shape());
  const Tensor y =
      kernels::ScaleAndShift(unscaled, 1, gamma, beta).Reshaped(x.shape()).As(x.dtype());
  if (!attrs.output_mean_var) return {y};
  return {y, moments.mean.Reshaped(groups).As(x.dtype()),
          Deviation(moments.variance, attrs.eps).Reshaped(groups).As(x.dtype())};
}

Tensor L2Normalization(const Tensor& data, const L2NormalizationAttrs& attrs) {
  using enum L2NormalizationAttrs::Mode;
  Ints axes;
  if (attrs.mode != kSpatial && data.rank() > 1) axes.push_back(1);
  for (int64_t axis = 2; attrs.mode != kChannel && axis < data.rank(); ++axis) axes.push_back(axis);
  const Tensor x = kernels::Widened(data);
  const Tensor squares =
      kernels::Reduce(kernels::Multiply(x, x), kernels::Reduction::kSum, axes, /*keep_dims=*/true);
  return kernels::Divide(x, Deviation(squares, attrs.eps)).As(data.dtype());
}

Tensor LocalResponse(const Tensor& x, const LocalResponseAttrs& attrs) {
  return kernels::NormalizeLocalResponse(x,
                                         {.before = (attrs.nsize - 1) / 2,
                                          .after = (attrs.nsize - 1) / 2,
                                          .bias = attrs.knorm,
                                          .scale = static_cast<double>(attrs.alpha) / attrs.nsize,
                                          .power = attrs.beta});
}

constexpr Reference kNormalization[] = {
    {"BatchNorm", Bind<BatchNorm>, kSummed},
    {"BatchNorm_v1", Bind<BatchNormV1>, kSummed},
    {"CuDNNBatchNorm", Bind<BatchNorm>, kSummed},
    {"_contrib_BatchNormWithReLU", Bind<BatchNormWithRelu>, kSummed},
    {"_sg_onednn_batch_norm", Bind<BatchNormWithRelu>, kSummed},
    {"_contrib_SyncBatchNorm", Bind<SyncBatchNorm>, kSummed},
    {"LayerNorm", Bind<LayerNorm>, kSummed},
    {"InstanceNorm", Bind<InstanceNorm>, kSummed},
    {"GroupNorm", Bind<GroupNorm>, kSummed},
    {"L2Normalization", Bind<L2Normalization>, kSummed},
    {"LRN", Bind<LocalResponse>, kSummed},
};

}  // namespace

std::span<const Reference> NormalizationReferences() { return kNormalization; }

}  // namespace onnxferry::mxnet
