// Conversions between floats and quantised tensors, and the operators of the intgemm library.

#include <cmath>

#include "frontend/mxnet/attrs/convolution.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/quantized.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensors QuantizeTo(const Tensor& x, const MinMax& range, float quantized_range, DType dtype) {
  const Tensor q = Reorder(x, quantized_range / range.MaxAbs(), dtype);
  return (dtype == kUint8 ? range : MinMax::Around(range.MaxAbs())).After(q);
}

Tensors QuantizeV2(const Tensor& x, const QuantizeAttrs& attrs) {
  if (x.dtype() == kFloat32) {
    return QuantizeTo(x, attrs.calibrated() ? MinMax::Of(attrs) : MinMax::Of(x),
                      QuantizedRange(attrs.out_type), attrs.out_type);
  }
  if (attrs.calibrated()) return MinMax::Of(attrs).After(x);
  const float most = QuantizedRange(x.dtype());
  return MinMax::Of(x.dtype() == kUint8 ? 0 : -most, most).After(x);
}

Tensors QuantizeV1(const Tensor& x, const Tensor& min, const Tensor& max,
                   const QuantizeInRangeAttrs& attrs) {
  return QuantizeTo(x, {min, max}, Highest(attrs.out_type), attrs.out_type);
}

Tensors Requantize(const Tensor& q, const Tensor& min, const Tensor& max,
                   const QuantizeAttrs& attrs) {
  const float first_range = MinMax{min, max}.MaxAbs();
  const float real_range = attrs.calibrated() ? MinMax::Of(attrs).MaxAbs()
                                              : MinMax::Of(q).MaxAbs() * first_range / kInt32Range;
  const float second_scale = static_cast<float>(Highest(attrs.out_type)) / real_range;
  return MinMax::Of(attrs.out_type == kUint8 ? 0 : -real_range, real_range)
      .After(Reorder(q, first_range / kInt32Range * second_scale, attrs.out_type));
}

Tensor Dequantize(const Tensor& q, const Tensor& min, const Tensor& max, const DequantizeAttrs&) {
  return Times(q, MinMax{min, max}.MaxAbs() / QuantizedRange(q.dtype()));
}

Tensors QuantizeAsymmetric(const Tensor& x, const CalibrationAttrs& attrs) {
  const MinMax range = attrs.calibrated() ? MinMax::Of(attrs) : MinMax::Of(x);
  const float scale = 255 / (range.max.Item<float>() - range.min.Item<float>());
  const float shift = 255 - range.max.Item<float>() * scale;
  const Tensor steps = kernels::Add(Times(x, scale), Tensor::Scalar(shift));
  return MinMax::Of(scale, shift).After(Reorder(steps, 1, kUint8));
}

Tensor MaxAbsolute(const Tensor& x) { return Tensor::Full(kFloat32, {1}, MinMax::Of(x).MaxAbs()); }

float Multiplier(const Tensor& max_abs) { return 127.0 / max_abs.Item<double>(); }

Tensor PrepareData(const Tensor& x, const Tensor& max_abs) {
  return kernels::Maximum(Reorder(x, Multiplier(max_abs), kInt8), Tensor::Scalar<int8_t>(-127));
}

// Only other intgemm operators may read the result, so any layout will do.
Tensor PrepareWeight(const Tensor& weight, const std::optional<Tensor>& max_abs,
                     const IntgemmWeightAttrs&) {
  return max_abs ? PrepareData(weight, *max_abs) : weight;
}

Tensor TakeWeight(const Tensor& weight, const Tensor& rows) {
  return kernels::Gather(weight, rows, 0);
}

Tensor IntgemmDense(Tensor x, const Tensor& weight, std::span<const Tensor> rest,
                    const FullyConnectedAttrs& dense, const IntgemmOutputAttrs& attrs) {
  const bool floats = attrs.out_type == kFloat32;
  Require(std::ssize(rest) == floats + !dense.no_bias, "the scaling or the bias is missing");
  float multiplier = floats ? rest[0].Item<float>() : 0;
  if (x.dtype() == kFloat32) {
    const Tensor max_abs = MaxAbsolute(x);
    multiplier /= Multiplier(max_abs);
    x = PrepareData(x, max_abs);
  }
  Tensor y = kernels::Linear(dense.flatten ? x.Reshaped({x.size(0), weight.size(1)}) : x, weight);
  if (floats) y = Times(y, multiplier);
  return dense.no_bias ? y : kernels::Add(y, rest.back().Reshaped({dense.num_hidden}));
}

constexpr Reference kQuantization[] = {
    {"_contrib_dequantize", Bind<Dequantize>, kRounded},
    {"_contrib_intgemm_fully_connected", Bind<IntgemmDense>, kSummed},
    {"_contrib_intgemm_maxabsolute", Bind<MaxAbsolute>, kExact},
    {"_contrib_intgemm_prepare_data", Bind<PrepareData>, kQuantized},
    {"_contrib_intgemm_prepare_weight", Bind<PrepareWeight>, kQuantized},
    {"_contrib_intgemm_take_weight", Bind<TakeWeight>, kExact},
    {"_contrib_quantize", Bind<QuantizeV1>, kQuantized},
    {"_contrib_quantize_asym", Bind<QuantizeAsymmetric>, kQuantized},
    {"_contrib_quantize_v2", Bind<QuantizeV2>, kQuantized},
    {"_contrib_requantize", Bind<Requantize>, kQuantized},
};

}  // namespace

std::span<const Reference> QuantizationReferences() { return kQuantization; }

}  // namespace onnxferry::mxnet
