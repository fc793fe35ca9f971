// Conversions between floats and quantised tensors.

#include "translators/mxnet/common/quantized.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

RealRange GivenOrMeasured(Value x, const CalibrationAttrs& attrs) {
  return attrs.calibrated() ? RealRange::Calibrated(x.builder(), attrs) : RealRange::Measured(x);
}

RealRange Stated(const RealRange& range, DType dtype) {
  return dtype == kInt8 ? RealRange::Symmetric(range.Reach()) : range;
}

// oneDNN turns a NaN into 127 for int8, and into 0 for uint8. ONNX leaves it to the runtime.
Value WithoutNaNs(Value x, DType dtype) {
  return Where(IsNaN(x), dtype == kInt8 ? HUGE_VAL : 0, x);
}

// An empty range makes NaN of a zero.
Value RoundInAnyRange(Value steps, DType dtype) {
  return RoundTo(WithoutNaNs(steps, dtype), dtype);
}

// QuantizeLinear divides where MXNet multiplies, which may tip a tie the other way. So it is not
// for weights, nor for a measured range, whose extreme always lies on a tie.
bool SuitsQuantizeLinear(Value x, const RealRange& range) {
  const std::optional<Tensor> reach = range.Reach().data();
  return !x.constant() && reach && reach->Item<float>() > 0;
}

Values PassIntegers(Value q, const QuantizeAttrs& attrs) {
  RequireDType(q, attrs.out_type, "data that is already quantised");
  CalibrationAttrs range = attrs;
  if (!attrs.calibrated()) {
    range.max_calib_range = StepsOf(q.dtype());
    range.min_calib_range = q.dtype() == kInt8 ? -StepsOf(kInt8) : 0;
  }
  return RealRange::Calibrated(q.builder(), range).With(q);
}

Values QuantizeV2(Value x, const QuantizeAttrs& attrs) {
  if (x.dtype() == kInt8 || x.dtype() == kUint8) return PassIntegers(x, attrs);
  RequireDType(x, kFloat32, "the data");
  const DType dtype = attrs.out_type;
  const RealRange range = GivenOrMeasured(x, attrs);
  const Value q = SuitsQuantizeLinear(x, range)
                      ? QuantizeApart(WithoutNaNs(x, dtype), StepOf(dtype, range), dtype)
                      : RoundInAnyRange(x * (StepsOf(dtype) / range.Reach()), dtype);
  return Stated(range, dtype).With(q);
}

// This and Requantize put the end of the range on the greatest integer, not half a step past it.
Values QuantizeInRange(Value x, Value min, Value max, const QuantizeInRangeAttrs& attrs) {
  RequireDType(x, kFloat32, "the data");
  const RealRange range = {min, max};
  const DType dtype = attrs.out_type;
  const Value q = SuitsQuantizeLinear(x, range)
                      ? QuantizeApart(WithoutNaNs(x, dtype), range.Reach() / Highest(dtype), dtype)
                      : RoundInAnyRange(x * (Highest(dtype) / range.Reach()), dtype);
  return Stated(range, dtype).With(q);
}

Values Requantize(Value q, Value min, Value max, const QuantizeAttrs& attrs) {
  RequireDType(q, kInt32, "the data");
  const Value step = RealRange{min, max}.Reach() / kInt32Steps;
  Value reach = GivenOrMeasured(Cast(q, kFloat32), attrs).Reach();
  if (!attrs.calibrated()) reach = reach * step;
  RealRange range = RealRange::Symmetric(reach);
  if (attrs.out_type == kUint8) range.min = FullLike(range.max, 0);
  const Value factor = step * (Highest(attrs.out_type) / reach);
  return range.With(RoundInAnyRange(Cast(q, kFloat32) * factor, attrs.out_type));
}

Value ToFloats(Value q, Value min, Value max, const DequantizeAttrs&) {
  RequireEightBits(q, "the data");
  return Dequantize(q, StepOf(q.dtype(), {min, max}));
}

// Gives a sequence as uint8, with its scale and its shift.
Values QuantizeAsymmetric(Value x, const CalibrationAttrs& attrs) {
  RequireDType(x, kFloat32, "the data");
  RequireRank(x, 3, "the data");
  const RealRange range = GivenOrMeasured(x, attrs);
  const Value scale = 255 / (range.max - range.min);
  const Value shift = 255 - range.max * scale;
  return {RoundTo(x * scale + shift, kUint8), scale, shift};
}

constexpr Translator kQuantization[] = {
    {"_contrib_dequantize", Bind<ToFloats>},
    {"_contrib_quantize", Bind<QuantizeInRange>},
    {"_contrib_quantize_asym", Bind<QuantizeAsymmetric>},
    {"_contrib_quantize_v2", Bind<QuantizeV2>},
    {"_contrib_requantize", Bind<Requantize>},
};

}  // namespace

std::span<const Translator> QuantizationTranslators() { return kQuantization; }

}  // namespace onnxferry::mxnet
