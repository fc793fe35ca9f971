// Operators that read or write by index.

#include "frontend/mxnet/attrs/indexing.h"

#include <algorithm>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/slicing.h"

namespace onnxferry::mxnet {
namespace {

Tensor Flat(const Tensor& x) { return x.Reshaped({x.count()}); }

Tensor InRange(const Tensor& indices, int64_t size, IndexMode mode) {
  Require(size > 0, "the indexed axis is empty");
  Ints positions = indices.ToVector<int64_t>();
  for (int64_t& j : positions) {
    if (mode == IndexMode::kClip) j = std::clamp<int64_t>(j, 0, size - 1);
    if (mode == IndexMode::kWrap) j = (j % size + size) % size;
    Require(j >= 0 && j < size, "index ", j, " is out of range for a length of ", size);
  }
  return Tensor::Of(indices.shape(), positions);
}

Tensor Take(const Tensor& x, const Tensor& indices, const TakeAttrs& attrs) {
  return kernels::Gather(x, InRange(indices, x.size(attrs.axis), attrs.mode),
                         CheckedAxis(attrs.axis, x.rank()));
}

Tensor Embedding(const Tensor& ids, const Tensor& weight, const EmbeddingAttrs& attrs) {
  return kernels::Gather(weight, InRange(ids, attrs.input_dim, IndexMode::kClip), 0);
}

Tensor Pick(const Tensor& x, const Tensor& indices, const PickAttrs& attrs) {
  const int64_t axis = CheckedAxis(attrs.axis, x.rank());
  Shape shape = kernels::WithSize(x.shape(), axis, 1);
  const Tensor picked =
      kernels::GatherElements(x, InRange(indices, x.size(axis), attrs.mode).Reshaped(shape), axis);
  if (!attrs.keepdims && (shape.size() > 1 || attrs.np_shape)) shape.erase(shape.begin() + axis);
  return picked.Reshaped(shape);
}

Tensor BatchTake(const Tensor& x, const Tensor& indices) {
  const int64_t width = x.size(-1);
  Ints positions = InRange(indices, width, IndexMode::kClip).ToVector<int64_t>();
  for (size_t row = 0; row < positions.size(); ++row) positions[row] += row * width;
  return kernels::Gather(Flat(x), Tensor::Of(indices.shape(), positions), 0);
}

Tensor OneHot(const Tensor& indices, const OneHotAttrs& attrs) {
  Shape shape = indices.shape();
  shape.push_back(attrs.depth);
  Tensor hot = Tensor::Zeros(kBool, shape);
  int64_t row = 0;
  for (int64_t j : indices.ToVector<int64_t>()) {
    if (j >= 0 && j < attrs.depth) hot.mutable_values<bool>()[row + j] = true;
    row += attrs.depth;
  }
  return kernels::Where(hot, Tensor::Full(attrs.dtype, {}, attrs.on_value),
                        Tensor::Full(attrs.dtype, {}, attrs.off_value));
}

Tensor GatherCoordinates(const Tensor& x, const Tensor& indices) {
  const DType lane = IsFloat(indices.dtype()) ? indices.dtype() : kInt64;
  Tensors coordinates;
  for (int64_t axis = 0; axis < indices.size(0); ++axis) {
    const Tensor raised = kernels::Add(kernels::Pick(indices, 0, axis).As(lane),
                                       Tensor::Full(lane, {}, x.size(axis)));
    coordinates.push_back(InRange(raised, x.size(axis), IndexMode::kWrap));
  }
  return kernels::GatherND(x, kernels::Stack(coordinates, indices.rank() - 1));
}

Tensor ScatterInto(const Tensor& x, const Tensor& updates, const Tensor& indices,
                   const IndexedShapeAttrs& attrs) {
  Tensors coordinates;
  for (int64_t axis = 0; axis < indices.size(0); ++axis) {
    coordinates.push_back(
        InRange(kernels::Pick(indices, 0, axis), x.size(axis), IndexMode::kRaise));
  }
  return kernels::ScatterND(x.Reshaped(attrs.shape),
                            kernels::Stack(coordinates, indices.rank() - 1), updates);
}

Tensor ScatterIntoZeros(const Tensor& updates, const Tensor& indices,
                        const IndexedShapeAttrs& attrs) {
  return ScatterInto(Tensor::Zeros(updates.dtype(), attrs.shape), updates, indices, attrs);
}

Tensor IndexCopy(const Tensor& x, const Tensor& indices, const Tensor& rows) {
  return ScatterInto(x, rows, indices.Reshaped({1, indices.count()}), {x.shape()});
}

Tensor PlacesInSlice(const Tensor& x, const SliceAttrs& attrs) {
  return kernels::Slice(kernels::Iota(x.count()).Reshaped(x.shape()),
                        SliceRanges(x.shape(), attrs));
}

Tensor SliceAssign(const Tensor& x, const Tensor& updates, const SliceAttrs& attrs) {
  const Tensor places = PlacesInSlice(x, attrs);
  Require(places.shape() == updates.shape(), "the assigned value does not have the slice's shape");
  return kernels::ScatterElements(Flat(x), Flat(places), Flat(updates), 0).Reshaped(x.shape());
}

Tensor SliceAssignScalar(const Tensor& x, const SliceAttrs& attrs,
                         const AssignedScalarAttrs& value) {
  return SliceAssign(x, Tensor::Full(x.dtype(), PlacesInSlice(x, attrs).shape(), value.scalar),
                     attrs);
}

Tensor Choose(const Tensor& condition, const Tensor& a, const Tensor& b) {
  Shape shape = condition.shape();
  if (condition.rank() == 1) shape.resize(a.rank(), 1);
  return kernels::Where(condition.Reshaped(shape), a, b);
}

Tensor BooleanMask(const Tensor& x, const Tensor& mask, const BooleanMaskAttrs& attrs) {
  Require(attrs.axis == 0 && mask.shape() == Shape{x.size(0)}, "the mask must lie along axis 0");
  return kernels::Gather(x, kernels::NonZeroPositions(mask), 0);
}

Tensor IndexArray(const Tensor& x, const IndexArrayAttrs& attrs) {
  Ints axes = attrs.axes ? *attrs.axes : kernels::Iota(x.rank()).ToVector<int64_t>();
  for (int64_t& axis : axes) axis = CheckedAxis(axis, x.rank());
  const Ints strides = kernels::StridesOf(x.shape());
  Ints indices;
  for (int64_t i = 0; i < x.count(); ++i) {
    for (int64_t axis : axes) indices.push_back(i / strides[axis] % x.size(axis));
  }
  Shape shape = x.shape();
  shape.push_back(std::ssize(axes));
  return Tensor::Of(shape, indices);
}

Tensor Ravel(const Tensor& coordinates, const IndexedShapeAttrs& attrs) {
  const DType lane = IsFloat(coordinates.dtype()) ? coordinates.dtype() : kInt64;
  Tensor positions = Tensor::Zeros(kInt64, {coordinates.size(1)});
  for (size_t axis = 0; axis < attrs.shape.size(); ++axis) {
    const Tensor scaled = kernels::Multiply(positions, Tensor::Scalar(attrs.shape[axis]));
    positions =
        kernels::Add(scaled.As(lane), kernels::Pick(coordinates, 0, axis).As(lane)).As(kInt64);
  }
  return positions.As(coordinates.dtype());
}

Tensor Unravel(const Tensor& positions, const IndexedShapeAttrs& attrs) {
  Ints rest = positions.ToVector<int64_t>();
  Tensors coordinates;
  for (int64_t axis = std::ssize(attrs.shape) - 1; axis > 0; --axis) {
    Require(attrs.shape[axis] > 0, "the shape's sizes must be positive");
    Ints along;
    for (int64_t& position : rest) {
      along.push_back(position % attrs.shape[axis]);
      position /= attrs.shape[axis];
    }
    coordinates.push_back(Tensor::Of(positions.shape(), along));
  }
  coordinates.push_back(Tensor::Of(positions.shape(), rest));
  std::ranges::reverse(coordinates);
  return kernels::Stack(coordinates, 0).As(positions.dtype());
}

using enum Agreement;
constexpr Reference kIndexing[] = {
    {"take", Bind<Take>, kDiscrete},
    {"Embedding", Bind<Embedding>, kDiscrete},
    {"_contrib_SparseEmbedding", Bind<Embedding>, kDiscrete},
    {"pick", Bind<Pick>, kDiscrete},
    {"batch_take", Bind<BatchTake>, kDiscrete},
    {"one_hot", Bind<OneHot>, kDiscrete},
    {"gather_nd", Bind<GatherCoordinates>, kDiscrete},
    {"scatter_nd", Bind<ScatterIntoZeros>, kDiscrete},
    {"_scatter_set_nd", Bind<ScatterInto>, kDiscrete},
    {"_contrib_index_copy", Bind<IndexCopy>, kDiscrete},
    {"_slice_assign", Bind<SliceAssign>, kExact},
    {"_slice_assign_scalar", Bind<SliceAssignScalar>, kExact},
    {"where", Bind<Choose>, kDiscrete},
    {"_contrib_boolean_mask", Bind<BooleanMask>, kDiscrete},
    {"_contrib_index_array", Bind<IndexArray>, kExact},
    {"_ravel_multi_index", Bind<Ravel>, kDiscrete},
    {"_unravel_index", Bind<Unravel>, kDiscrete},
};

}  // namespace

std::span<const Reference> IndexingReferences() { return kIndexing; }

}  // namespace onnxferry::mxnet
