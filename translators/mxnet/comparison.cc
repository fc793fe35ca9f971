// Comparisons and logic.

#include "onnx_emit/layers.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// The classic operators answer with 0 or 1 in their operands' dtype.
template <auto Test>
Value AsNumber(Value a, Value b) {
  return Cast(Test(a, b), a.dtype());
}

Value Not(Value x) { return Cast(LogicalNot(RequireNumbers(x)), x.dtype()); }

Value AllClose(Value a, Value b, const AllCloseAttrs& attrs) {
  RequireShape(b, a.shape(), "the second operand");
  RequireSameDType(RequireNumbers(a), b);
  if (SizeOf(a.dtype()) == 1) return AllClose(Cast(a, kInt32), Cast(b, kInt32), attrs);
  const Value gap = IntegersAs(kFloat32, Maximum(a, b) - Minimum(a, b));
  const Value allowed = Abs(WidenHalf(IntegersAs(kFloat32, b))) * attrs.rtol + attrs.atol;
  Value is_close = (a == b) | (gap <= Cast(allowed, gap.dtype()));
  if (attrs.equal_nan) is_close = is_close | (IsNaN(a) & IsNaN(b));
  return Cast(ReduceAll(is_close, AxisRange(0, a.rank())), kUint8);
}

constexpr Translator kComparison[] = {
    {"broadcast_equal", Bind<Broadcasting<AsNumber<Equal>>>},
    {"broadcast_not_equal", Bind<Broadcasting<AsNumber<NotEqual>>>},
    {"broadcast_lesser", Bind<Broadcasting<AsNumber<Less>>>},
    {"broadcast_lesser_equal", Bind<Broadcasting<AsNumber<LessOrEqual>>>},
    {"broadcast_greater", Bind<Broadcasting<AsNumber<Swapped<Less>>>>},
    {"broadcast_greater_equal", Bind<Broadcasting<AsNumber<Swapped<LessOrEqual>>>>},
    {"broadcast_logical_and", Bind<Broadcasting<AsNumber<LogicalAnd>>>},
    {"broadcast_logical_or", Bind<Broadcasting<AsNumber<LogicalOr>>>},
    {"broadcast_logical_xor", Bind<Broadcasting<AsNumber<LogicalXor>>>},

    {"_equal", Bind<SameShape<AsNumber<Equal>>>},
    {"_not_equal", Bind<SameShape<AsNumber<NotEqual>>>},
    {"_lesser", Bind<SameShape<AsNumber<Less>>>},
    {"_lesser_equal", Bind<SameShape<AsNumber<LessOrEqual>>>},
    {"_greater", Bind<SameShape<AsNumber<Swapped<Less>>>>},
    {"_greater_equal", Bind<SameShape<AsNumber<Swapped<LessOrEqual>>>>},
    {"_logical_and", Bind<SameShape<AsNumber<LogicalAnd>>>},
    {"_logical_or", Bind<SameShape<AsNumber<LogicalOr>>>},
    {"_logical_xor", Bind<SameShape<AsNumber<LogicalXor>>>},

    {"_equal_scalar", Bind<ScalarOnRight<AsNumber<Equal>>>},
    {"_not_equal_scalar", Bind<ScalarOnRight<AsNumber<NotEqual>>>},
    {"_lesser_scalar", Bind<ScalarOnRight<AsNumber<Less>>>},
    {"_lesser_equal_scalar", Bind<ScalarOnRight<AsNumber<LessOrEqual>>>},
    {"_greater_scalar", Bind<ScalarOnRight<AsNumber<Swapped<Less>>>>},
    {"_greater_equal_scalar", Bind<ScalarOnRight<AsNumber<Swapped<LessOrEqual>>>>},
    {"_logical_and_scalar", Bind<ScalarOnRight<AsNumber<LogicalAnd>>>},
    {"_logical_or_scalar", Bind<ScalarOnRight<AsNumber<LogicalOr>>>},
    {"_logical_xor_scalar", Bind<ScalarOnRight<AsNumber<LogicalXor>>>},

    {"logical_not", Bind<Not>},
    {"_npi_isnan", Bind<IsNaN>},
    {"_contrib_allclose", Bind<AllClose>},
};

}  // namespace

std::span<const Translator> ComparisonTranslators() { return kComparison; }

}  // namespace onnxferry::mxnet
