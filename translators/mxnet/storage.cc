// Operators on sparse storage and devices. A file holds every array dense, and on one device.

#include "frontend/mxnet/attrs/storage.h"

#include "frontend/mxnet/attrs/reduce.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/formulas.h"
#include "translators/mxnet/common/reduction.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value Copy(Value x) { return x; }
Value CastStorage(Value x, const CastStorageAttrs&) { return x; }

Value RetainRows(Value x, Value rows) {
  rows = Reshape(Cast(rows, kInt64), {-1});
  const Value none = Full(x.builder(), kBool, {x.size(0)}, 0);
  const Value kept = ScatterElements(none, rows, Full(x.builder(), kBool, rows.shape(), 1), 0);
  return Where(Unsqueeze(kept, AxisRange(1, x.rank())), x, 0);
}

Value SquareSum(Value x, const ReduceAttrs& attrs) {
  RequireRank(x, 2, "the data");
  Require(attrs.axis.size() == 1 && !attrs.exclude, "it sums over one axis, given by `axis`");
  return KahanSumOver(x * x, SortedAxes(x, attrs.axis), attrs.keepdims);
}

Value DivideStored(Value a, Value b, const DenseOnlyAttrs&) { return SameShape<Quotient>(a, b); }

template <auto Formula>
Value StoredWithScalar(Value x, const ScalarAttrs& attrs, const DenseOnlyAttrs&) {
  return ScalarOnRight<Formula>(x, attrs);
}

constexpr Translator kStorage[] = {
    {"_copyto", Bind<Copy>},
    {"_CrossDeviceCopy", Bind<Copy>},
    {"cast_storage", Bind<CastStorage>},
    {"_sparse_retain", Bind<RetainRows>},
    {"_square_sum", Bind<SquareSum>},
    {"_scatter_elemwise_div", Bind<DivideStored>},
    {"_scatter_plus_scalar", Bind<StoredWithScalar<Add>>},
    {"_scatter_minus_scalar", Bind<StoredWithScalar<Sub>>},
};

}  // namespace

std::span<const Translator> StorageTranslators() { return kStorage; }

}  // namespace onnxferry::mxnet
