// Conversions between floats and quantised tensors.

#include <cmath>

#include "runtime_check/kernels/elementwise.h"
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

constexpr Reference kQuantization[] = {
    {"_contrib_dequantize", Bind<Dequantize>, kRounded},
    {"_contrib_quantize", Bind<QuantizeV1>, kQuantized},
    {"_contrib_quantize_asym", Bind<QuantizeAsymmetric>, kQuantized},
    {"_contrib_quantize_v2", Bind<QuantizeV2>, kQuantized},
    {"_contrib_requantize", Bind<Requantize>, kQuantized},
};

}  // namespace

std::span<const Reference> QuantizationReferences() { return kQuantization; }

}  // namespace onnxferry::mxnet
