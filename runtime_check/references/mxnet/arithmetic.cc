// Arithmetic on two tensors, or on a tensor and a scalar.

#include <cmath>
#include <functional>

#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/elementwise.h"
#include "runtime_check/references/mxnet/common/formulas.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;
using kernels::Add, kernels::Subtract, kernels::Multiply, kernels::Divide;
using kernels::Maximum, kernels::Minimum;

Tensor DivideInSingle(const Tensor& a, const Tensor& b) {
  return ZipInSingle(a, b, std::divides());
}

Tensor AddN(std::span<const Tensor> terms, const AddNAttrs& attrs) {
  Require(!terms.empty() && attrs.num_args.value_or(terms.size()) == terms.size(),
          "num_args does not match the ", terms.size(), " inputs");
  Tensor sum = terms[0];
  for (const Tensor& term : terms.subspan(1)) sum = SameShape<Add>(sum, term);
  return sum;
}

Tensor Clamp(const Tensor& x, const ClipAttrs& attrs) {
  if (IsFloat(x.dtype())) {
    return kernels::MapFloats(x, [low = attrs.a_min, high = attrs.a_max](auto v) {
      return v > high ? high : v < low ? low : v;
    });
  }
  const auto low = Tensor::Scalar(attrs.a_min).As(x.dtype()).Item<int64_t>();
  const auto high = Tensor::Scalar(attrs.a_max).As(x.dtype()).Item<int64_t>();
  return kernels::MapIn<int64_t>(x, [=](int64_t v) {
    const auto real = static_cast<float>(v);
    return real > attrs.a_max ? high : real < attrs.a_min ? low : v;
  });
}

Tensor Quadratic(const Tensor& x, const QuadraticAttrs& attrs) {
  return MapInSingle(x, [=](auto v) { return v * (attrs.a * v + attrs.b) + attrs.c; });
}

Tensor SmoothL1(const Tensor& x, const ScalarAttrs& attrs) {
  return ZipInSingle(x, Tensor::Scalar(attrs.scalar).As(x.dtype()), [](auto v, auto sigma) {
    const auto knee = 1 / (sigma * sigma);
    return std::abs(v) > knee ? std::abs(v) - knee / 2 : v / 2 * v * (sigma * sigma);
  });
}

constexpr Reference kArithmetic[] = {
    {"broadcast_add", Bind<Add>, kRounded},
    {"broadcast_sub", Bind<Subtract>, kRounded},
    {"broadcast_mul", Bind<Multiply>, kRounded},
    {"broadcast_div", Bind<Divide>, kRounded},
    {"broadcast_mod", Bind<FlooredMod>, kDiscrete},
    {"broadcast_power", Bind<Power>, kRounded},
    {"broadcast_hypot", Bind<Hypotenuse>, kRounded},
    {"broadcast_maximum", Bind<Maximum>, kExact},
    {"broadcast_minimum", Bind<Minimum>, kExact},
    {"_contrib_tvm_vadd", Bind<Add>, kRounded},

    {"elemwise_add", Bind<SameShape<Add>>, kRounded},
    {"elemwise_sub", Bind<SameShape<Subtract>>, kRounded},
    {"elemwise_mul", Bind<SameShape<Multiply>>, kRounded},
    {"elemwise_div", Bind<SameShape<Divide>>, kRounded},
    {"_mod", Bind<SameShape<FlooredMod>>, kDiscrete},
    {"_power", Bind<SameShape<Power>>, kRounded},
    {"_hypot", Bind<SameShape<Hypotenuse>>, kRounded},
    {"_maximum", Bind<SameShape<Maximum>>, kExact},
    {"_minimum", Bind<SameShape<Minimum>>, kExact},

    {"_plus_scalar", Bind<ScalarOnRight<Add>>, kRounded},
    {"_minus_scalar", Bind<ScalarOnRight<Subtract>>, kRounded},
    {"_mul_scalar", Bind<ScalarOnRight<Multiply>>, kRounded},
    {"_div_scalar", Bind<ScalarOnRight<Divide>>, kRounded},
    {"_mod_scalar", Bind<ScalarOnRight<FlooredMod>>, kDiscrete},
    {"_power_scalar", Bind<ScalarOnRight<Power>>, kRounded},
    {"_hypot_scalar", Bind<ScalarOnRight<Hypotenuse>>, kRounded},
    {"_maximum_scalar", Bind<ScalarOnRight<Maximum>>, kExact},
    {"_minimum_scalar", Bind<ScalarOnRight<Minimum>>, kExact},
    {"_rminus_scalar", Bind<ScalarOnLeft<Subtract>>, kRounded},
    {"_rdiv_scalar", Bind<ScalarOnLeft<DivideInSingle>>, kRounded},
    {"_rmod_scalar", Bind<ScalarOnLeft<FlooredMod>>, kDiscrete},
    {"_rpower_scalar", Bind<ScalarOnLeft<Power>>, kRounded},

    {"add_n", Bind<AddN>, kSummed},
    {"clip", Bind<Clamp>, kExact},
    {"smooth_l1", Bind<SmoothL1>, kRounded},
    {"_contrib_quadratic", Bind<Quadratic>, kRounded},
};

}  // namespace

std::span<const Reference> ArithmeticReferences() { return kArithmetic; }

}  // namespace onnxferry::mxnet
