// Convolutions and dense layers with the steps that MXNet's oneDNN backend fuses into them.

#include "frontend/mxnet/attrs/fused.h"

#include "onnx_emit/functions.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/quantized.h"
#include "translators/mxnet/common/window.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// MXNet keeps a bias within half of int32's range, and makes the weights coarser where it must.
constexpr double kLargestBias = kInt32Steps / 2;

// Weights as oneDNN gets them. The bias is in steps of the sums of products.
struct IntegerWeights {
  Value weight;  // int8
  Value bias;    // int32, or no value.
  Value scale;   // One for all, or one for each output channel.
  RealRange range;
};

class LayerTranslation {
 public:
  LayerTranslation(const FusedLayer& layer, const TranslatorCall& call)
      : layer_(layer), context_(call.context), in_(layer, call.inputs) {}

  Values Run() {
    CheckInputs();
    if (layer_.norm) FoldNorm();
    if (!layer_.quantized) return {Finish(Apply(in_.data, in_.weight, in_.bias), in_.addend)};

    data_scale_ = ScaleOf(in_.data.dtype(), in_.data_range.Reach());
    const IntegerWeights weights = layer_.has_float_weights ? QuantizeWeights() : StoredWeights();
    if (layer_.output_type == kInt32) {
      return ProductRange(weights.range, in_.data_range, in_.data.dtype()).With(Sums(weights));
    }
    if (layer_.rounds_before_sum) return Narrowed(RoundedProducts(weights));
    const Value y = Products(weights);
    return layer_.output_type == kFloat32 ? Values{Finish(y, RealAddend())} : Narrowed(y);
  }

 private:
  // A dense layer runs on a matrix, since runtimes fuse only that with its bias.
  void CheckInputs() {
    if (layer_.convolution) {
      in_.data = ChannelsFirst(in_.data, *layer_.convolution, "the data");
      in_.weight = ChannelsFirst(in_.weight, *layer_.convolution, "the weight");
      window_ = ConvolutionWindow(in_.data, in_.weight, *layer_.convolution);
      shape_ = WindowedShape(in_.data, layer_.channels(), window_);
    } else {
      const Value features = DenseFeatures(in_.data, in_.weight, *layer_.dense);
      shape_ = features.shape();
      shape_.back() = layer_.channels();
      in_.data = AsMatrix(features);
    }
    if (layer_.quantized) {
      RequireEightBits(in_.data, "the data");
      RequireDType(in_.weight, layer_.has_float_weights ? kFloat32 : kInt8, "the weight");
    } else {
      RequireFloat(in_.data, "the data");
    }
    if (in_.bias.defined()) in_.bias = CheckedBias(in_.bias, false, layer_.channels());
    if (!layer_.with_sum) return;
    RequireShape(in_.addend, shape_, "the addend");
    if (in_.addend_range.min.defined()) RequireEightBits(in_.addend, "the addend");
    if (layer_.dense) in_.addend = AsMatrix(in_.addend);
  }

  static Value AsMatrix(Value x) { return Reshape(x, {Product(x.sizes(0, -1)), x.size(-1)}); }
  Value InShape(Value y) const { return layer_.dense ? Reshape(y, shape_) : y; }

  // In MXNet's order and precision, since the last bit decides how a weight is rounded.
  void FoldNorm() {
    for (Value vector : {in_.gamma, in_.beta, in_.mean, in_.variance}) {
      RequireShape(vector, {layer_.channels()}, "each vector of the BatchNorm");
    }
    const Value deviation = Sqrt(Cast(in_.variance, kFloat64) + layer_.norm->eps);
    const Value factor = Cast(
        layer_.norm->fix_gamma ? 1 / deviation : Cast(in_.gamma, kFloat64) / deviation, kFloat32);
    in_.bias = in_.beta + factor * (in_.bias.defined() ? in_.bias - in_.mean : -in_.mean);
    in_.weight = in_.weight * AlongAxis(factor, in_.weight, 0);
  }

  // Each output channel has a scale of its own, unless the sums leave the layer as they are.
  IntegerWeights QuantizeWeights() const {
    const bool per_channel = layer_.output_type != kInt32;
    const Value reach = ReduceMax(Abs(in_.weight), AxisRange(per_channel, in_.weight.rank()));
    IntegerWeights weights = {.scale = ScaleOf(kInt8, reach)};
    if (!per_channel) weights.range = RealRange::Symmetric(reach);
    if (in_.bias.defined()) {
      if (per_channel) {
        weights.scale = Minimum(weights.scale, kLargestBias / Abs(in_.bias) / data_scale_);
      }
      weights.bias = RoundTo(in_.bias * (weights.scale * data_scale_), kInt32);
    }
    const Value scale = per_channel ? ScalesAsApplied(weights.scale) : weights.scale;
    weights.weight = RoundTo(in_.weight * scale, kInt8);
    return weights;
  }

  // MXNet multiplies all the weights of group g by the scale of channel g. Later it divides each
  // channel by its own scale, which is the same only if each group has one channel.
  Value ScalesAsApplied(Value scales) const {
    const int64_t groups = layer_.convolution ? layer_.convolution->num_group : 1;
    if (groups > 1) {
      scales = Gather(scales, Iota(context_, layer_.channels()) / (layer_.channels() / groups));
    }
    return AlongAxis(scales, in_.weight, 0);
  }

  IntegerWeights StoredWeights() const {
    IntegerWeights weights = {in_.weight, in_.bias, ScaleOf(kInt8, in_.weight_range.Reach()),
                              in_.weight_range};
    if (!in_.bias.defined() || (in_.bias.dtype() == kInt32 && layer_.is_mxnet2)) return weights;
    RequireDType(in_.bias, kInt8, "the bias");
    const Value bias_scale = ScaleOf(kInt8, in_.bias_range.Reach());
    const Value wanted = data_scale_ * weights.scale / bias_scale;
    const Value allowed = kLargestBias / in_.bias_range.Reach() / bias_scale;
    weights.bias = Cast(RoundHalfAway(Cast(in_.bias, kFloat32) * Minimum(wanted, allowed)), kInt32);

    const Value too_large = wanted > allowed;
    if (const auto known = too_large.data(); known && !known->Item<bool>()) return weights;
    const auto coarser = [&] {
      const Value factor = allowed * bias_scale / data_scale_ / weights.scale;
      return Values{Cast(RoundHalfAway(Cast(in_.weight, kFloat32) * factor), kInt8),
                    weights.scale * factor};
    };
    const Values chosen = If(too_large, coarser, [&] { return Values{in_.weight, weights.scale}; });
    return {chosen[0], weights.bias, chosen[1], weights.range};
  }

  Value Apply(Value x, Value weight, Value bias) const {
    if (layer_.dense) return Linear(x, weight, bias);
    return Conv(x, weight, bias, window_, layer_.convolution->num_group);
  }

  // In real units.
  Value Products(const IntegerWeights& weights) const {
    if (!HasQuantizeLinear(context_)) {
      context_.Note(absl::StrCat("At opset ", context_.opset(), " quantised layers run in floats, ",
                                 "since ONNX Runtime has no QuantizeLinear there."));
    }
    const Value data_step = LayerStepOf(in_.data.dtype(), in_.data_range);
    const Value weight_step = 1 / weights.scale;
    const Value bias =
        weights.bias.defined() ? Dequantize(weights.bias, data_step * weight_step) : Value();
    return Apply(DequantizeForLayer(in_.data, data_step), Dequantize(weights.weight, weight_step),
                 bias);
  }

  // The same for --fast-int8, rounded to 8 bits over the range beyond which the sum saturates.
  Value RoundedProducts(const IntegerWeights& weights) const {
    context_.Note("Quantised convolutions are rounded before their residual sums too, as asked.");
    const Value own = RealRange::Calibrated(context_, layer_).Reach();
    const Value addend = in_.addend_range.Reach();
    const bool one_sided = in_.addend.dtype() == kUint8 && layer_.output_type == kUint8;
    const Value step = 1 / ScaleOf(kInt8, one_sided ? Maximum(own, addend) : own + addend);
    return ConvInSteps({in_.data, 1 / data_scale_}, {weights.weight, 1 / weights.scale},
                       weights.bias, step, window_, layer_.convolution->num_group);
  }

  Value Activate(const std::optional<FusedActivation>& activation, Value y) const {
    return activation ? context_.Inline(activation->graph, Values{y})[0] : y;
  }

  Value Finish(Value y, Value addend) const {
    y = Activate(layer_.activation, y);
    return InShape(Activate(layer_.activation_after_sum, addend.defined() ? y + addend : y));
  }

  Value RealAddend() const {
    if (!in_.addend_range.min.defined()) return in_.addend;
    return DequantizeForLayer(in_.addend, LayerStepOf(in_.addend.dtype(), in_.addend_range));
  }

  // MXNet 1.x leaves it to saturation to clip a quantised convolution.
  bool DropsClip() const {
    return layer_.convolution && !layer_.is_mxnet2 && layer_.activation &&
           layer_.activation->is_clip;
  }

  // The activations see the sums in steps, not in real units.
  Value Sums(const IntegerWeights& weights) const {
    Value sums = layer_.dense ? MatMulInteger(in_.data, Transpose(weights.weight, {1, 0}))
                              : ConvInteger(in_.data, weights.weight, window_,
                                            layer_.convolution->num_group);
    if (weights.bias.defined()) sums = sums + AlongAxis(weights.bias, sums, 1);
    if (!layer_.with_sum && (!layer_.activation || DropsClip())) return InShape(sums);
    Value addend;
    if (layer_.with_sum) {
      const Value own_scale = ScaleOf(in_.addend.dtype(), in_.addend_range.Reach());
      addend = Cast(in_.addend, kFloat32) * (data_scale_ * weights.scale / own_scale);
    }
    return RoundTo(Finish(Cast(sums, kFloat32), addend), kInt32);
  }

  // oneDNN applies some activations in steps of the result. That makes no difference to a ReLU.
  Value ActivateInSteps(const std::optional<FusedActivation>& activation, Value y,
                        Value step) const {
    if (!activation || activation->is_relu) return Activate(activation, y);
    return Activate(activation, y / step) * step;
  }

  // The result overwrites the addend, so it saturates as that does, whatever its own type is.
  Value NarrowedSum(Value y, Value step) const {
    const DType dtype = layer_.output_type;
    const DType stored = in_.addend.dtype();
    if (layer_.dense && stored != dtype) {
      Refuse("MXNet garbles the sum of a quantised dense layer and uint8 data");
    }
    y = InShape(ActivateInSteps(layer_.activation_after_sum, y + RealAddend(), step));
    if (stored == kInt8 && dtype == kUint8)
      return Clip(Quantize(y, step, dtype), 0, Highest(kInt8));
    return Cast(Quantize(y, step, stored), dtype);
  }

  // Rounding comes after any Reshape, which the next layer's would absorb. The check needs to see
  // each layer's integers.
  Values Narrowed(Value y) const {
    const RealRange range = RealRange::Calibrated(context_, layer_);
    const Value step = LayerStepOf(layer_.output_type, range);
    if (layer_.with_sum) return range.With(NarrowedSum(y, step));
    if (layer_.dense || layer_.is_mxnet2) {
      y = Activate(layer_.activation, y);
    } else if (!DropsClip()) {
      y = ActivateInSteps(layer_.activation, y, step);
    }
    return range.With(Quantize(InShape(y), step, layer_.output_type));
  }

  const FusedLayer& layer_;
  Translation& context_;
  FusedInputs<Value, RealRange> in_;
  Window window_;
  Sizes shape_;
  Value data_scale_;
};

Values FusedConvolution(const TranslatorCall& call) {
  return LayerTranslation(ReadFusedConvolution(call.graph, call.node), call).Run();
}

Values FusedDense(const TranslatorCall& call) {
  return LayerTranslation(ReadFusedDense(call.graph, call.node), call).Run();
}

constexpr Translator kFused[] = {
    {"_sg_mkldnn_conv", FusedConvolution},
    {"_sg_mkldnn_fully_connected", FusedDense},
    {"_sg_onednn_conv", FusedConvolution},
    {"_sg_onednn_fully_connected", FusedDense},
};

}  // namespace

std::span<const Translator> FusedTranslators() { return kFused; }

}  // namespace onnxferry::mxnet
