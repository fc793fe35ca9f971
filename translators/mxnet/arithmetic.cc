// Arithmetic on two tensors, or on a tensor and a scalar.

#include <cmath>

#include "onnx_emit/layers.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Unlike the other divisions, this one takes integers in float32.
Value DivideScalar(Value scalar, Value x) {
  return Cast(IntegersAs(kFloat32, scalar) / IntegersAs(kFloat32, x), x.dtype());
}

Value AddN(std::span<const Value> terms, const AddNAttrs& attrs) {
  Require(!terms.empty(), "there is nothing to add");
  RequireEqual(terms.size(), attrs.num_args.value_or(terms.size()), "the number of inputs");
  Value sum = terms[0];
  for (Value term : terms.subspan(1)) sum = SameShape<Add>(sum, term);
  return sum;
}

// The bounds are float32, and the upper one is tried first.
Value Clamp(Value x, const ClipAttrs& attrs) {
  const DType dtype = RequireNumbers(x).dtype();
  const Value low = x.builder().Scalar(dtype, attrs.a_min);
  const Value high = x.builder().Scalar(dtype, attrs.a_max);
  auto is_faithful = [&](double bound) {
    return IsFloat(dtype) ||
           (bound >= Lowest(dtype) && bound <= Highest(dtype) && std::abs(bound) < 0x1p24);
  };
  if (attrs.a_min <= attrs.a_max && is_faithful(attrs.a_min) && is_faithful(attrs.a_max)) {
    return Clip(x, low, high);
  }
  const Value real = WidenHalf(IntegersAs(kFloat32, x));
  return Where(real > attrs.a_max, high, Where(real < attrs.a_min, low, x));
}

Value Quadratic(Value x, const QuadraticAttrs& attrs) {
  const Value real = WidenHalf(IntegersAs(kFloat32, x));
  return Cast(real * (real * attrs.a + attrs.b) + attrs.c, x.dtype());
}

Value SmoothL1(Value x, const ScalarAttrs& attrs) {
  auto widened = [](Value v) { return WidenHalf(IntegersAs(kFloat32, v)); };
  const Value sigma = widened(x.builder().Scalar(x.dtype(), attrs.scalar));
  const Value curvature = sigma * sigma;
  const Value knee = 1 / curvature;
  const Value a = Abs(widened(x));
  return Cast(Where(a > knee, a - knee * 0.5, a * 0.5 * a * curvature), x.dtype());
}

constexpr Translator kArithmetic[] = {
    {"broadcast_add", Bind<Broadcasting<Add>>},
    {"broadcast_sub", Bind<Broadcasting<Sub>>},
    {"broadcast_mul", Bind<Broadcasting<Mul>>},
    {"broadcast_div", Bind<Broadcasting<Quotient>>},
    {"broadcast_mod", Bind<Broadcasting<FlooredMod>>},
    {"broadcast_power", Bind<Broadcasting<Power>>},
    {"broadcast_hypot", Bind<Broadcasting<Hypotenuse>>},
    {"broadcast_maximum", Bind<Broadcasting<Maximum>>},
    {"broadcast_minimum", Bind<Broadcasting<Minimum>>},
    {"_contrib_tvm_vadd", Bind<Broadcasting<Add>>},

    {"elemwise_add", Bind<SameShape<Add>>},
    {"elemwise_sub", Bind<SameShape<Sub>>},
    {"elemwise_mul", Bind<SameShape<Mul>>},
    {"elemwise_div", Bind<SameShape<Quotient>>},
    {"_mod", Bind<SameShape<FlooredMod>>},
    {"_power", Bind<SameShape<Power>>},
    {"_hypot", Bind<SameShape<Hypotenuse>>},
    {"_maximum", Bind<SameShape<Maximum>>},
    {"_minimum", Bind<SameShape<Minimum>>},

    {"_plus_scalar", Bind<ScalarOnRight<Add>>},
    {"_minus_scalar", Bind<ScalarOnRight<Sub>>},
    {"_mul_scalar", Bind<ScalarOnRight<Mul>>},
    {"_div_scalar", Bind<ScalarOnRight<Quotient>>},
    {"_mod_scalar", Bind<ScalarOnRight<FlooredMod>>},
    {"_power_scalar", Bind<ScalarOnRight<Power>>},
    {"_hypot_scalar", Bind<ScalarOnRight<Hypotenuse>>},
    {"_maximum_scalar", Bind<ScalarOnRight<Maximum>>},
    {"_minimum_scalar", Bind<ScalarOnRight<Minimum>>},
    {"_rminus_scalar", Bind<ScalarOnLeft<Sub>>},
    {"_rdiv_scalar", Bind<ScalarOnLeft<DivideScalar>>},
    {"_rmod_scalar", Bind<ScalarOnLeft<FlooredMod>>},
    {"_rpower_scalar", Bind<ScalarOnLeft<Power>>},

    {"add_n", Bind<AddN>},
    {"clip", Bind<Clamp>},
    {"smooth_l1", Bind<SmoothL1>},
    {"_contrib_quadratic", Bind<Quadratic>},
};

}  // namespace

std::span<const Translator> ArithmeticTranslators() { return kArithmetic; }

}  // namespace onnxferry::mxnet
