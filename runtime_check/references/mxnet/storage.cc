// Operators on sparse storage and devices, for arrays that are all dense and in one place.

#include "frontend/mxnet/attrs/storage.h"

#include "frontend/mxnet/attrs/reduce.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/elementwise.h"
#include "runtime_check/references/mxnet/common/reduction.h"

namespace onnxferry::mxnet {
namespace {

Tensor Copy(const Tensor& x) { return x; }
Tensor CastStorage(const Tensor& x, const CastStorageAttrs&) { return x; }

Tensor RetainRows(const Tensor& x, const Tensor& rows) {
  const Tensor places = rows.As(kInt64).Reshaped({rows.count(), 1});
  return kernels::ScatterND(Tensor::Zeros(x.dtype(), x.shape()), places,
                            kernels::GatherND(x, places));
}

Tensor SquareSum(const Tensor& x, const ReduceAttrs& attrs) {
  Require(x.rank() == 2 && attrs.axis.size() == 1, "expected a matrix and one axis");
  const int64_t axis = CheckedAxis(attrs.axis[0], 2);
  Tensor sums = KahanSumOfLines(LinesAlong(kernels::Multiply(x, x), {axis}), false);
  if (!attrs.keepdims) return sums;
  return sums.Reshaped(axis == 0 ? Shape{1, sums.count()} : Shape{sums.count(), 1});
}

Tensor DivideStored(const Tensor& a, const Tensor& b, const DenseOnlyAttrs&) {
  return SameShape<kernels::Divide>(a, b);
}

template <BinaryFormula Formula>
Tensor StoredWithScalar(const Tensor& x, const ScalarAttrs& attrs, const DenseOnlyAttrs&) {
  return ScalarOnRight<Formula>(x, attrs);
}

using enum Agreement;
constexpr Reference kStorage[] = {
    {"_copyto", Bind<Copy>, kExact},
    {"_CrossDeviceCopy", Bind<Copy>, kExact},
    {"cast_storage", Bind<CastStorage>, kExact},
    {"_sparse_retain", Bind<RetainRows>, kExact},
    {"_square_sum", Bind<SquareSum>, kSummed},
    {"_scatter_elemwise_div", Bind<DivideStored>, kRounded},
    {"_scatter_plus_scalar", Bind<StoredWithScalar<kernels::Add>>, kRounded},
    {"_scatter_minus_scalar", Bind<StoredWithScalar<kernels::Subtract>>, kRounded},
};

}  // namespace

std::span<const Reference> StorageReferences() { return kStorage; }

}  // namespace onnxferry::mxnet
