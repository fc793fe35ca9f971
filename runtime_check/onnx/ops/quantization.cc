#include <algorithm>

#include "runtime_check/kernels/convolution.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/onnx/op.h"
#include "runtime_check/onnx/window_attributes.h"

namespace onnxferry::ops {
namespace {

// A parameter that holds one value, or one for each index along `axis`, shaped to broadcast.
Tensor AlongAxis(const Tensor& parameter, const Shape& shape, int64_t axis) {
  if (parameter.count() == 1) return parameter.Reshaped({});
  axis = ResolveAxis(axis, std::ssize(shape));
  return parameter.Reshaped(kernels::WithSize(Shape(shape.size(), 1), axis, shape[axis]));
}

// The scale or the zero point of QuantizeLinear or DequantizeLinear, shaped to broadcast.
Tensor Parameter(const OpCall& call, size_t index) {
  const Tensor &x = call.input(0), &parameter = call.input(index);
  const int64_t block = call.Int("block_size", 0);
  if (block == 0 || parameter.count() == 1) {
    return AlongAxis(parameter, x.shape(), call.Int("axis", 1));
  }
  Require(block > 0, "block_size is ", block, ", but must be positive");
  const int64_t axis = ResolveAxis(call.Int("axis", 1), x.rank());
  const Tensor blocks = kernels::Divide(kernels::Iota(x.size(axis)), Tensor::Scalar(block));
  return kernels::Gather(parameter, blocks, axis).Reshaped(x.shape());
}

// Rounds to even, adds a zero point and saturates to `dtype`. NaN gives the lowest value.
auto RoundingTo(DType dtype) {
  if (!IsInteger(dtype) || SizeOf(dtype) > 2) Reject("cannot quantise to ", ToString(dtype));
  const float least = Lowest(dtype), most = Highest(dtype);
  return [least, most](float v, float zero) {
    // A sum this large has no fraction. Whatever is too large for the trick saturates anyway.
    constexpr float kRounder = 0x1.8p23F;
    const float rounded = v + kRounder - kRounder + zero;
    const float floored = rounded > least ? rounded : least;
    return floored < most ? floored : most;
  };
}

Tensor RoundToInteger(const Tensor& steps, const Tensor& zero_point) {
  const DType dtype = zero_point.dtype();
  return kernels::ZipIn<float>(steps.As(kFloat32), zero_point.As(kFloat32), RoundingTo(dtype))
      .As(dtype);
}

// Attributes that name a dtype use 0 for none.
DType TypeOr(const OpCall& call, const char* name, DType fallback) {
  return call.Int(name, 0) == 0 ? fallback : call.Type(name, fallback);
}

Tensor QuantizeLinear(const OpCall& call) {
  const Tensor scale = Parameter(call, 1);
  const Tensor zero_point =
      call.has(2) ? Parameter(call, 2) : Tensor::Zeros(TypeOr(call, "output_dtype", kUint8), {});
  const DType precision =
      TypeOr(call, "precision", IsFloat(scale.dtype()) ? scale.dtype() : kFloat64);
  const Tensor x = call.input(0).As(precision);
  const std::vector<float> zeros = zero_point.ToVector<float>();
  if (precision != kFloat32 || zeros.empty() ||
      std::ranges::count(zeros, zeros[0]) < zeros.size()) {
    return RoundToInteger(kernels::Divide(x, scale.As(precision)), zero_point);
  }
  // One pass saves a copy of a large weight.
  const auto quantize = [round = RoundingTo(zero_point.dtype()), zero = zeros[0]](
                            float v, float step) { return round(v / step, zero); };
  return kernels::ZipIn<float>(x, scale.As(kFloat32), quantize).As(zero_point.dtype());
}

Tensor DequantizeLinear(const OpCall& call) {
  const Tensor scale = Parameter(call, 1);
  Tensor steps = call.input(0).As(kFloat32);
  if (call.has(2)) steps = kernels::Subtract(steps, Parameter(call, 2).As(kFloat32));
  return kernels::Multiply(steps, scale.As(kFloat32))
      .As(TypeOr(call, "output_dtype", scale.dtype()));
}

Tensors DynamicQuantizeLinear(const OpCall& call) {
  const Tensor& x = call.input(0);
  float least = 0, most = 0;
  for (float v : x.values<float>()) {
    least = std::min(least, v);
    most = std::max(most, v);
  }
  const Tensor scale = Tensor::Scalar(most == least ? 1 : (most - least) / 255);
  const Tensor zero_point =
      RoundToInteger(kernels::Divide(Tensor::Scalar(-least), scale), Tensor::Zeros(kUint8, {}));
  return {RoundToInteger(kernels::Divide(x, scale), zero_point), scale, zero_point};
}

// The 8-bit values less their zero point. `axis` is the one that a vector of those lies along.
Tensor Centred(const Tensor& x, const Tensor& zero_point, int64_t axis) {
  if (SizeOf(x.dtype()) != 1) Reject("expected 8-bit integers, but found ", ToString(x.type()));
  if (!zero_point.defined()) return x;
  const Tensor zeros = zero_point.As(kFloat32);
  if (std::ranges::count(zeros.values<float>(), 0) == zeros.count()) return x;
  return kernels::Subtract(x.As(kFloat32),
                           zeros.rank() > 1 ? zeros : AlongAxis(zeros, x.shape(), axis))
      .Reshaped(x.shape())
      .As(kInt16);
}

Tensor IntegerConvolution(const OpCall& call, const Tensor& x_zero, const Tensor& weight,
                          const Tensor& weight_zero, const Tensor& bias) {
  const Tensor& x = call.input(0);
  return kernels::Convolve(Centred(x, x_zero, 1), Centred(weight, weight_zero, 0), bias,
                           ReadWindow(call, x.shape(), KernelOf(call, weight)),
                           call.Int("group", 1));
}

Tensor IntegerProduct(const Tensor& a, const Tensor& a_zero, const Tensor& b,
                      const Tensor& b_zero) {
  return kernels::MatMul(Centred(a, a_zero, -2), Centred(b, b_zero, -1));
}

// Brings int32 sums to the output's scale and zero point, which are inputs 6 and 7.
Tensor Requantize(const OpCall& call, const Tensor& sums, const Tensor& a_scale,
                  const Tensor& b_scale) {
  const Tensor factor = kernels::Divide(
      kernels::Multiply(a_scale.As(kFloat32), b_scale.As(kFloat32)), call.input(6).As(kFloat32));
  return RoundToInteger(kernels::Multiply(sums.As(kFloat32), factor), call.input(7))
      .Reshaped(sums.shape());
}

Tensor ConvInteger(const OpCall& call) {
  return IntegerConvolution(call, call.optional(2), call.input(1), call.optional(3), {});
}

Tensor QLinearConv(const OpCall& call) {
  const Tensor sums =
      IntegerConvolution(call, call.input(2), call.input(3), call.input(5), call.optional(8));
  return Requantize(call, sums, call.input(1).Reshaped({}),
                    AlongAxis(call.input(4), sums.shape(), 1));
}

Tensor MatMulInteger(const OpCall& call) {
  return IntegerProduct(call.input(0), call.optional(2), call.input(1), call.optional(3));
}

Tensor QLinearMatMul(const OpCall& call) {
  const Tensor sums = IntegerProduct(call.input(0), call.input(2), call.input(3), call.input(5));
  const Tensor& row_scale = call.input(1);
  return Requantize(call, sums,
                    row_scale.rank() > 1 ? row_scale : AlongAxis(row_scale, sums.shape(), -2),
                    call.input(4));
}

constexpr OnnxOp kOps[] = {
    {"ConvInteger", ConvInteger},
    {"DequantizeLinear", DequantizeLinear},
    {"DynamicQuantizeLinear", DynamicQuantizeLinear},
    {"MatMulInteger", MatMulInteger},
    {"QLinearConv", QLinearConv},
    {"QLinearMatMul", QLinearMatMul},
    {"QuantizeLinear", QuantizeLinear},
};

}  // namespace

std::span<const OnnxOp> QuantizationOps() { return kOps; }

}  // namespace onnxferry::ops
