// Convolutions and dense layers with the steps that MXNet's oneDNN backend fuses into them.

#include "frontend/mxnet/attrs/fused.h"

#include <algorithm>
#include <cmath>

#include "runtime_check/kernels/convolution.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/fused.h"
#include "runtime_check/references/mxnet/common/quantized.h"
#include "runtime_check/references/mxnet/common/window.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

// `factors` has one entry, or one for each index along `axis`.
Tensor TimesAlong(const Tensor& x, const std::vector<float>& factors, int64_t axis) {
  const Shape line = kernels::WithSize(Shape(x.rank(), 1), axis, std::ssize(factors));
  return kernels::Multiply(x.As(kFloat32), Tensor::Of(line, factors));
}

Tensor RoundedAway(const Tensor& x, float factor, DType dtype) {
  return kernels::MapIn<float>(Times(x, factor), [](float v) { return std::round(v); }).As(dtype);
}

// A layer as oneDNN runs it: sums of products, output scales, and then its post-ops.
class FusedPrimitive {
 public:
  FusedPrimitive(const FusedLayer& layer, const ReferenceCall& call)
      : layer_(layer), interpreter_(call.context), in_(layer, call.inputs) {}

  Tensors Run() {
    for (const Tensor& each : {in_.bias, in_.gamma, in_.beta, in_.mean, in_.variance}) {
      Require(!each.defined() || each.count() == layer_.channels(), "each vector must have ",
              layer_.channels(), " elements");
    }
    Require(in_.weight.size(0) == layer_.channels(), "the weight must have ", layer_.channels(),
            " rows");
    if (layer_.norm) UpdateWeightAndBias();
    if (!layer_.quantized) return {SumAndActivate(Eltwise(layer_.activation, Products()), 1)};

    data_scale_ = QuantizeScale(in_.data, in_.data_range);
    layer_.has_float_weights ? QuantizeWeightAndBias() : RescaleBias();
    if (layer_.output_type == kInt32) {
      return RangeForMultiplication(in_.weight_range, in_.data_range, in_.data.dtype())
          .After(Unscaled());
    }
    if (layer_.output_type == kFloat32) return {SumAndActivate(Scaled(1), 1)};

    const MinMax range = MinMax::Of(layer_);
    const float scale = QuantizeScale(layer_.output_type, range.MaxAbs());
    const Tensor y = layer_.rounds_before_sum ? Rounded(scale, range.MaxAbs()) : Scaled(scale);
    // With a sum, the destination is the addend's memory, and has its type.
    const DType destination = layer_.with_sum ? in_.addend.dtype() : layer_.output_type;
    return range.After(Reorder(SumAndActivate(y, scale), 1, destination).As(layer_.output_type));
  }

 private:
  void UpdateWeightAndBias() {
    std::vector<float> alphas = in_.gamma.ToVector<float>();
    std::vector<float> bias = in_.beta.ToVector<float>();
    for (size_t c = 0; c < alphas.size(); ++c) {
      const float gamma = layer_.norm->fix_gamma ? 1 : alphas[c];
      alphas[c] = gamma / std::sqrt(in_.variance.values<float>()[c] + layer_.norm->eps);
      const float before = in_.bias.defined() ? in_.bias.values<float>()[c] : 0;
      bias[c] += alphas[c] * (before - in_.mean.values<float>()[c]);
    }
    in_.weight = TimesAlong(in_.weight, alphas, 0);
    in_.bias = Tensor::Vector(bias);
  }

  void QuantizeWeightAndBias() {
    if (layer_.output_type == kInt32) {
      in_.weight_range = MinMax::Of(in_.weight);
      weight_scales_ = {QuantizeScale(kInt8, in_.weight_range.MaxAbs())};
    } else {
      const int64_t channels = layer_.channels();
      const Tensor rows = in_.weight.Reshaped({channels, in_.weight.count() / channels});
      const Tensor sizes = kernels::MapIn<float>(rows, [](float v) { return std::abs(v); });
      const Tensor max_abs = kernels::Reduce(sizes, kernels::Reduction::kMax, {1}, false);
      for (int64_t c = 0; c < channels; ++c) {
        float scale = QuantizeScale(kInt8, max_abs.values<float>()[c]);
        const float bias = in_.bias.defined() ? std::abs(in_.bias.values<float>()[c]) : 0;
        if (bias != 0) scale = std::min(scale, kInt32Range / 2 / bias / data_scale_);
        weight_scales_.push_back(scale);
      }
    }
    in_.weight = ReorderWeight();
    if (!in_.bias.defined()) return;
    std::vector<float> bias_scales = weight_scales_;
    for (float& scale : bias_scales) scale *= data_scale_;
    in_.bias = Reorder(TimesAlong(in_.bias, bias_scales, 0), 1, kInt32);
  }

  // The scales go along the first axis, which for a grouped convolution counts the groups.
  Tensor ReorderWeight() const {
    const int64_t groups = layer_.convolution ? layer_.convolution->num_group : 1;
    std::vector<float> scales = weight_scales_;
    if (groups > 1 && scales.size() > 1) scales.resize(groups);
    const int64_t rows = std::ssize(scales);
    const Tensor weight = in_.weight.Reshaped({rows, in_.weight.count() / rows});
    return Reorder(TimesAlong(weight, scales, 0), 1, kInt8).Reshaped(in_.weight.shape());
  }

  void RescaleBias() {
    weight_scales_ = {QuantizeScale(in_.weight, in_.weight_range)};
    if (!in_.bias.defined() || in_.bias.dtype() == kInt32) return;
    const float bias_scale = QuantizeScale(in_.bias, in_.bias_range);
    const float most = kInt32Range / 2 / in_.bias_range.MaxAbs() / bias_scale;
    float rescale = data_scale_ * weight_scales_[0] / bias_scale;
    if (rescale > most) {
      rescale = most;
      const float weight_rescale = rescale * bias_scale / data_scale_ / weight_scales_[0];
      in_.weight = RoundedAway(in_.weight, weight_rescale, kInt8);
      weight_scales_[0] *= weight_rescale;
    }
    in_.bias = RoundedAway(in_.bias, rescale, kInt32);
  }

  Tensor Products() const {
    const Tensor& x = in_.data;
    const Tensor bias = in_.bias.defined() ? in_.bias.Reshaped({layer_.channels()}) : Tensor();
    if (const auto& attrs = layer_.convolution) {
      return kernels::Convolve(x, in_.weight, bias, WindowOver(x, *attrs), attrs->num_group);
    }
    return kernels::Linear(layer_.dense->flatten ? x.Reshaped({x.size(0), in_.weight.size(1)}) : x,
                           in_.weight, bias);
  }

  Tensor Eltwise(const std::optional<FusedActivation>& activation, const Tensor& x) const {
    return activation ? interpreter_.Run(activation->graph, Tensors{x})[0] : x;
  }

  // In 1.x, a quantised convolution drops its bounded ReLU.
  bool Activates() const {
    return layer_.activation && (layer_.dense || layer_.is_mxnet2 || !layer_.activation->is_clip);
  }

  Tensor Unscaled() const {
    Tensor y = Products();
    if (Activates()) y = Eltwise(layer_.activation, y.As(kFloat32));
    y = SumAndActivate(y, data_scale_ * weight_scales_[0]);
    return y.dtype() == kInt32 ? y : Reorder(y, 1, kInt32);
  }

  // The activated products, at `scale`.
  Tensor Scaled(float scale) const {
    const bool scales_last = layer_.activation && (layer_.dense || layer_.is_mxnet2);
    std::vector<float> scales = weight_scales_;
    for (float& each : scales) each = (scales_last ? 1 : scale) / data_scale_ / each;
    const Tensor products = Products();
    Tensor y = TimesAlong(products, scales, layer_.dense ? products.rank() - 1 : 1);
    if (Activates()) y = Eltwise(layer_.activation, y);
    return scales_last ? Times(y, scale) : y;
  }

  // The products under --fast-int8. One of their steps is several of the result's, so the factors
  // are worked out in the order of ONNX's QLinearConv, which then tips no tie the other way.
  Tensor Rounded(float scale, float max_abs) const {
    const bool both_unsigned = layer_.output_type == kUint8 && in_.addend.dtype() == kUint8;
    const float addend = in_.addend_range.MaxAbs();
    const float step =
        1 / QuantizeScale(kInt8, both_unsigned ? std::max(max_abs, addend) : max_abs + addend);
    std::vector<float> factors = weight_scales_;
    for (float& each : factors) each = 1 / data_scale_ * (1 / each) / step;
    return Times(Reorder(TimesAlong(Products(), factors, 1), 1, kInt8), step * scale);
  }

  Tensor SumAndActivate(Tensor y, float scale) const {
    if (layer_.with_sum) {
      const bool real = !in_.addend_range.min.defined();
      const float sum_scale = real ? 1 : scale / QuantizeScale(in_.addend, in_.addend_range);
      y = kernels::Add(y.As(kFloat32), Times(in_.addend, sum_scale));
    }
    return Eltwise(layer_.activation_after_sum, y);
  }

  const FusedLayer& layer_;
  Interpreter& interpreter_;
  FusedInputs<Tensor, MinMax> in_;
  float data_scale_ = 1;
  std::vector<float> weight_scales_;
};

Tensors Convolution(const ReferenceCall& call) {
  return FusedPrimitive(ReadFusedConvolution(call.graph, call.node), call).Run();
}

Tensors FullyConnected(const ReferenceCall& call) {
  return FusedPrimitive(ReadFusedDense(call.graph, call.node), call).Run();
}

constexpr Reference kFused[] = {
    {"_sg_mkldnn_conv", Convolution, kSummed, AgreementOfFused},
    {"_sg_mkldnn_fully_connected", FullyConnected, kSummed, AgreementOfFused},
    {"_sg_onednn_conv", Convolution, kSummed, AgreementOfFused},
    {"_sg_onednn_fully_connected", FullyConnected, kSummed, AgreementOfFused},
};

}  // namespace

std::span<const Reference> FusedReferences() { return kFused; }

}  // namespace onnxferry::mxnet
