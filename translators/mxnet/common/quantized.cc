#include "translators/mxnet/common/quantized.h"

#include <cmath>

#include "translators/mxnet/common/demands.h"

namespace onnxferry::mxnet {
namespace {

// The low end of an int8 range lies on a tie, and real data meets it: in the black pixels of a
// normalised image, say. This moves the step by a unit in the last place, where dividing by it
// would otherwise tip that tie the other way than MXNet's multiplication does.
float Int8Step(float reach) {
  const auto steps = static_cast<float>(StepsOf(kInt8));
  const float wanted = std::nearbyint(reach * (steps / reach));
  const float step = reach / steps;
  const float found = std::nearbyint(reach / step);
  if (found < wanted) return std::nextafter(step, 0.0F);
  return found > wanted ? std::nextafter(step, reach) : step;
}

}  // namespace

RealRange RealRange::Calibrated(Builder& builder, const CalibrationAttrs& attrs) {
  Require(attrs.calibrated(), "it needs min_calib_range and max_calib_range");
  return {builder.Constant(Tensor::Full(kFloat32, {1}, *attrs.min_calib_range)),
          builder.Constant(Tensor::Full(kFloat32, {1}, *attrs.max_calib_range))};
}

RealRange RealRange::Measured(Value x) {
  const Ints all = AxisRange(0, x.rank());
  return {Reshape(ReduceMin(x, all), {1}), Reshape(ReduceMax(x, all), {1})};
}

RealRange RealRange::Symmetric(Value reach) {
  const Value max = Reshape(reach, {1});
  return {-max, max};
}

Value RealRange::Reach() const {
  for (Value end : {min, max}) {
    RequireShape(end, {1}, "each end of a range");
    RequireDType(end, kFloat32, "each end of a range");
  }
  return Reshape(Maximum(Abs(min), Abs(max)), {});
}

double StepsOf(DType dtype) { return dtype == kInt32 ? kInt32Steps : Highest(dtype) + 0.5; }

Value ScaleOf(DType dtype, Value reach) {
  return Where(reach == 0, kInt32Steps, StepsOf(dtype) / reach);
}

Value StepOf(DType dtype, const RealRange& range) {
  const Value reach = range.Reach();
  const std::optional<Tensor> known = reach.data();
  if (!known || dtype != kInt8) return reach / StepsOf(dtype);
  return reach.builder().Scalar(kFloat32, Int8Step(known->Item<float>()));
}

Value LayerStepOf(DType dtype, const RealRange& range) {
  const Value step = StepOf(dtype, range);
  return Where(step == 0, 1 / kInt32Steps, step);
}

RealRange ProductRange(const RealRange& a, const RealRange& b, DType dtype) {
  return RealRange::Symmetric(a.Reach() / Highest(kInt8) * (b.Reach() / Highest(dtype)) *
                              kInt32Steps);
}

Value Rescale(Value q, const Operand& factor, DType dtype) {
  return RoundTo(Mul(Cast(q, kFloat32), factor), dtype);
}

void RequireDType(Value x, DType dtype, const std::string& what) {
  if (x.dtype() != dtype)
    Reject(what, " must be ", ToString(dtype), ", but is ", ToString(x.type()));
}

void RequireEightBits(Value x, const std::string& what) {
  if (x.dtype() == kInt8 || x.dtype() == kUint8) return;
  Reject(what, " must be int8 or uint8, but is ", ToString(x.type()));
}

}  // namespace onnxferry::mxnet
