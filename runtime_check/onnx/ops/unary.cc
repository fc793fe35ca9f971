// Mathematical functions of one operand.

#include <cmath>

#include "runtime_check/kernels/activation.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

template <Tensor (*kKernel)(const Tensor&)>
Tensor Kernel(const OpCall& call) {
  return kKernel(call.input(0));
}

template <auto kFormula>
Tensor OfNumbers(const OpCall& call) {
  return kernels::Map(call.input(0), kFormula);
}

template <auto kFormula>
Tensor OfFloats(const OpCall& call) {
  return kernels::MapFloats(call.input(0), kFormula);
}

constexpr auto kAbs = []<typename T>(T x) { return x <= T{0} ? T{0} - x : x; };
constexpr auto kSign = []<typename T>(T x) {
  return x > T{0} ? T{1} : x == T{0} || std::isnan(x) ? x : T(-1);
};

Tensor IsInf(const OpCall& call) {
  const bool negative = call.Flag("detect_negative", true);
  const bool positive = call.Flag("detect_positive", true);
  return kernels::MapFloats(call.input(0),
                            [=](auto x) { return std::isinf(x) && (x < 0 ? negative : positive); });
}

constexpr OnnxOp kOps[] = {
    {"Abs", OfNumbers<kAbs>},
    {"Acos", OfFloats<[](auto x) { return std::acos(x); }>},
    {"Acosh", OfFloats<[](auto x) { return std::acosh(x); }>},
    {"Asin", OfFloats<[](auto x) { return std::asin(x); }>},
    {"Asinh", OfFloats<[](auto x) { return std::asinh(x); }>},
    {"Atan", OfFloats<[](auto x) { return std::atan(x); }>},
    {"Atanh", OfFloats<[](auto x) { return std::atanh(x); }>},
    {"Ceil", OfFloats<[](auto x) { return std::ceil(x); }>},
    {"Cos", OfFloats<[](auto x) { return std::cos(x); }>},
    {"Cosh", OfFloats<[](auto x) { return std::cosh(x); }>},
    {"Erf", Kernel<kernels::Erf>},
    {"Exp", Kernel<kernels::Exp>},
    {"Expm1", OfFloats<[](auto x) { return std::expm1(x); }>},
    {"Floor", OfFloats<[](auto x) { return std::floor(x); }>},
    {"IsInf", IsInf},
    {"IsNaN", OfFloats<[](auto x) { return std::isnan(x); }>},
    {"Log", OfFloats<[](auto x) { return std::log(x); }>},
    {"Log1p", OfFloats<[](auto x) { return std::log1p(x); }>},
    {"Neg", OfNumbers<[](auto x) { return -x; }>},
    {"Reciprocal", OfFloats<[](auto x) { return 1 / x; }>},
    {"Relu", Kernel<kernels::Relu>},
    {"Round", OfFloats<[](auto x) { return std::rint(x); }>},
    {"Sigmoid", Kernel<kernels::Sigmoid>},
    {"Sign", OfNumbers<kSign>},
    {"Sin", OfFloats<[](auto x) { return std::sin(x); }>},
    {"Sinh", OfFloats<[](auto x) { return std::sinh(x); }>},
    {"Softsign", OfFloats<[](auto x) { return x / (1 + std::abs(x)); }>},
    {"Sqrt", OfFloats<[](auto x) { return std::sqrt(x); }>},
    {"Tan", OfFloats<[](auto x) { return std::tan(x); }>},
    {"Tanh", Kernel<kernels::Tanh>},
};

}  // namespace

std::span<const OnnxOp> UnaryOps() { return kOps; }

}  // namespace onnxferry::ops
