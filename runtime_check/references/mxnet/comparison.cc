// Comparisons and logic.

#include <algorithm>
#include <cmath>
#include <functional>

#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/elementwise.h"
#include "runtime_check/references/mxnet/common/formulas.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

template <BinaryFormula Test>
Tensor AsNumber(const Tensor& a, const Tensor& b) {
  return Test(a, b).As(a.dtype());
}

Tensor Not(const Tensor& x) { return LogicalNot(x).As(x.dtype()); }

Tensor AllClose(const Tensor& a, const Tensor& b, const AllCloseAttrs& attrs) {
  RequireOneShape(a, b);
  // C subtracts bytes as int, and compares an integer with a float as a float.
  const DType promoted = SizeOf(a.dtype()) == 1 ? kInt32 : a.dtype();
  const DType real = IsFloat(a.dtype()) ? a.dtype() : kFloat32;
  const Tensor gap = kernels::Zip(a.As(promoted), b.As(promoted),
                                  [](auto u, auto v) { return u > v ? u - v : v - u; });
  const Tensor allowed =
      MapInSingle(b.As(real), [=](auto v) { return attrs.atol + attrs.rtol * std::abs(v); });
  Tensor is_close = LogicalOr(kernels::Equal(a, b), IsLessOrEqual(gap.As(real), allowed));
  if (attrs.equal_nan) is_close = LogicalOr(is_close, LogicalAnd(IsNaN(a), IsNaN(b)));
  const bool verdict = std::ranges::all_of(is_close.values<bool>(), std::identity());
  return Tensor::Full(kUint8, {}, verdict);
}

constexpr Reference kComparison[] = {
    {"broadcast_equal", Bind<AsNumber<kernels::Equal>>, kDiscrete},
    {"broadcast_not_equal", Bind<AsNumber<NotEqual>>, kDiscrete},
    {"broadcast_lesser", Bind<AsNumber<IsLess>>, kDiscrete},
    {"broadcast_lesser_equal", Bind<AsNumber<IsLessOrEqual>>, kDiscrete},
    {"broadcast_greater", Bind<AsNumber<Swapped<IsLess>>>, kDiscrete},
    {"broadcast_greater_equal", Bind<AsNumber<Swapped<IsLessOrEqual>>>, kDiscrete},
    {"broadcast_logical_and", Bind<AsNumber<LogicalAnd>>, kDiscrete},
    {"broadcast_logical_or", Bind<AsNumber<LogicalOr>>, kDiscrete},
    {"broadcast_logical_xor", Bind<AsNumber<LogicalXor>>, kDiscrete},

    {"_equal", Bind<SameShape<AsNumber<kernels::Equal>>>, kDiscrete},
    {"_not_equal", Bind<SameShape<AsNumber<NotEqual>>>, kDiscrete},
    {"_lesser", Bind<SameShape<AsNumber<IsLess>>>, kDiscrete},
    {"_lesser_equal", Bind<SameShape<AsNumber<IsLessOrEqual>>>, kDiscrete},
    {"_greater", Bind<SameShape<AsNumber<Swapped<IsLess>>>>, kDiscrete},
    {"_greater_equal", Bind<SameShape<AsNumber<Swapped<IsLessOrEqual>>>>, kDiscrete},
    {"_logical_and", Bind<SameShape<AsNumber<LogicalAnd>>>, kDiscrete},
    {"_logical_or", Bind<SameShape<AsNumber<LogicalOr>>>, kDiscrete},
    {"_logical_xor", Bind<SameShape<AsNumber<LogicalXor>>>, kDiscrete},

    {"_equal_scalar", Bind<ScalarOnRight<AsNumber<kernels::Equal>>>, kDiscrete},
    {"_not_equal_scalar", Bind<ScalarOnRight<AsNumber<NotEqual>>>, kDiscrete},
    {"_lesser_scalar", Bind<ScalarOnRight<AsNumber<IsLess>>>, kDiscrete},
    {"_lesser_equal_scalar", Bind<ScalarOnRight<AsNumber<IsLessOrEqual>>>, kDiscrete},
    {"_greater_scalar", Bind<ScalarOnRight<AsNumber<Swapped<IsLess>>>>, kDiscrete},
    {"_greater_equal_scalar", Bind<ScalarOnRight<AsNumber<Swapped<IsLessOrEqual>>>>, kDiscrete},
    {"_logical_and_scalar", Bind<ScalarOnRight<AsNumber<LogicalAnd>>>, kDiscrete},
    {"_logical_or_scalar", Bind<ScalarOnRight<AsNumber<LogicalOr>>>, kDiscrete},
    {"_logical_xor_scalar", Bind<ScalarOnRight<AsNumber<LogicalXor>>>, kDiscrete},

    {"logical_not", Bind<Not>, kDiscrete},
    {"_npi_isnan", Bind<IsNaN>, kExact},
    {"_contrib_allclose", Bind<AllClose>, kDiscrete},
};

}  // namespace

std::span<const Reference> ComparisonReferences() { return kComparison; }

}  // namespace onnxferry::mxnet
