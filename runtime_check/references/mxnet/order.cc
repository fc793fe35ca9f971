// Searching and sorting.

#include "frontend/mxnet/attrs/order.h"

#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/kernels/sort.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/joining.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

struct Along : AlongAxis {
  using AlongAxis::AlongAxis;

  // Of the first k in order, or of all if k is below 1.
  Tensor Positions(bool ascend, int64_t k = 0) const {
    const auto order = ascend ? kernels::Order::kAscending : kernels::Order::kDescending;
    return kernels::TopPositions(x, axis, order, k > 0 ? k : x.size(axis));
  }
  Tensor At(const Tensor& positions) const { return kernels::GatherElements(x, positions, axis); }
};

template <auto Find>
Tensor Search(const Tensor& x, const SearchAttrs& attrs) {
  const Along along(x, attrs.axis);
  Tensor found = Find(along.x, along.axis, attrs.keepdims, {}).As(x.dtype());
  if (along.x.rank() > 1) return found;
  return found.Reshaped(Shape(attrs.keepdims ? x.rank() : 1, 1));
}

Tensor ArgMaxChannel(const Tensor& x) { return Search<kernels::ArgMax>(x, {.axis = 1}); }

Tensor Sort(const Tensor& x, const SortAttrs& attrs) {
  const Along along(x, attrs.axis);
  return along.At(along.Positions(attrs.is_ascend));
}

Tensor ArgSort(const Tensor& x, const ArgSortAttrs& attrs) {
  return Along(x, attrs.order.axis).Positions(attrs.order.is_ascend).As(attrs.dtype);
}

Tensors Top(const Tensor& x, const TopKAttrs& attrs) {
  const Along along(x, attrs.order.axis);
  const Tensor positions = along.Positions(attrs.order.is_ascend, attrs.k);
  switch (attrs.ret_typ) {
    case TopKAttrs::Result::kValue:
      return {along.At(positions)};
    case TopKAttrs::Result::kIndices:
      return {positions.As(attrs.dtype)};
    case TopKAttrs::Result::kBoth:
      return {along.At(positions), positions.As(attrs.dtype)};
    case TopKAttrs::Result::kMask:
      break;
  }
  const Tensor zeros = Tensor::Zeros(x.dtype(), along.x.shape());
  const Tensor ones = Tensor::Full(x.dtype(), positions.shape(), 1);
  return {kernels::ScatterElements(zeros, positions, ones, along.axis).Reshaped(x.shape())};
}

constexpr Reference kOrder[] = {
    {"argmax", Bind<Search<kernels::ArgMax>>, kDiscrete},
    {"argmin", Bind<Search<kernels::ArgMin>>, kDiscrete},
    {"argmax_channel", Bind<ArgMaxChannel>, kDiscrete},
    {"sort", Bind<Sort>, kExact},
    {"argsort", Bind<ArgSort>, kDiscrete},
    {"topk", Bind<Top>, kDiscrete},
};

}  // namespace

std::span<const Reference> OrderReferences() { return kOrder; }

}  // namespace onnxferry::mxnet
