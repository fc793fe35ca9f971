// Operators that read or write by index. Indices may be floats, which are truncated.

#include "frontend/mxnet/attrs/indexing.h"

#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/slicing.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// Positions in an axis of `size` elements. With kRaise, one out of range fails at run time.
Value Positions(Value indices, const Size& size, IndexMode mode) {
  RequireAtLeast(size, 1, "the length of the indexed axis");
  const Value whole = Cast(indices, kInt64);
  if (mode == IndexMode::kClip) return Clip(whole, 0, size - 1);
  if (mode == IndexMode::kWrap) return Mod(whole, size);
  return Where(whole < 0, size, whole);  // ONNX would count a negative index from the end.
}

Value Take(Value x, Value indices, const TakeAttrs& attrs) {
  return Gather(x, Positions(indices, x.size(attrs.axis), attrs.mode), attrs.axis);
}

Value Embedding(Value ids, Value weight, const EmbeddingAttrs& attrs) {
  RequireShape(weight, {attrs.input_dim, attrs.output_dim}, "the weight");
  return Take(weight, ids, {});
}

Value Pick(Value x, Value indices, const PickAttrs& attrs) {
  const int64_t axis = x.Axis(attrs.axis);
  if (indices.rank() < x.rank()) indices = Unsqueeze(indices, {axis});
  Sizes shape = x.shape();
  shape[axis] = 1;
  RequireShape(indices, shape, "the indices");
  const Value picked = GatherElements(x, Positions(indices, x.size(axis), attrs.mode), axis);
  return attrs.keepdims || (x.rank() == 1 && !attrs.np_shape) ? picked : Squeeze(picked, {axis});
}

// The last axis of x is indexed, whatever shape the indices give the others.
Value BatchTake(Value x, Value indices) {
  RequireRankAtLeast(x, 2, "the input");
  const Value rows = Reshape(x, {indices.count(), x.size(-1)});
  return Reshape(Pick(rows, Reshape(indices, {indices.count()}), {}), indices.shape());
}

// ONNX's OneHot would count a negative index from the end.
Value OneHot(Value indices, const OneHotAttrs& attrs) {
  Builder& builder = indices.builder();
  const Value hot = Unsqueeze(Cast(indices, kInt64), {-1}) == Iota(builder, attrs.depth);
  if (attrs.on_value == 1 && attrs.off_value == 0) return Cast(hot, attrs.dtype);
  return Where(hot, builder.Scalar(attrs.dtype, attrs.on_value),
               builder.Scalar(attrs.dtype, attrs.off_value));
}

// MXNet keeps coordinates on the first axis, and ONNX on the last.
Value Coordinates(Value indices, int64_t rank) {
  RequireRankAtLeast(indices, 2, "the indices");
  RequireAtLeast(rank, indices.size(0).number(), "the rank of the indexed tensor");
  return MoveAxis(Cast(indices, kInt64), 0, -1);
}

Value GatherCoordinates(Value x, Value indices) {
  Value coordinates = Coordinates(indices, x.rank());
  const Value lengths = x.builder().Vector(x.sizes(0, indices.size(0).number()));
  if (IsFloat(indices.dtype())) {
    // MXNet adds the axis' length in floats, and then truncates: -0.5 is the last, -1e-9 the first.
    coordinates = Cast(MoveAxis(indices, 0, -1) + Cast(lengths, indices.dtype()), kInt64);
  }
  return GatherND(x, Mod(coordinates, lengths));
}

Value ScatterInto(Value x, Value updates, Value indices, const IndexedShapeAttrs& attrs) {
  RequireShape(x, ToSizes(attrs.shape), "the tensor that is written to");
  const Value coordinates = Coordinates(indices, x.rank());
  Sizes shape = indices.sizes(1);
  for (const Size& size : x.sizes(indices.size(0).number())) shape.push_back(size);
  RequireShape(updates, shape, "the updates");
  return ScatterND(x, coordinates, updates);
}

Value ScatterIntoZeros(Value updates, Value indices, const IndexedShapeAttrs& attrs) {
  const Value zeros = Full(updates.builder(), updates.dtype(), ToSizes(attrs.shape), 0);
  return ScatterInto(zeros, updates, indices, attrs);
}

Value IndexCopy(Value x, Value indices, Value rows) {
  RequireRank(indices, 1, "the indices");
  Sizes shape = x.sizes(1);
  shape.insert(shape.begin(), indices.size(0));
  RequireShape(rows, shape, "the new rows");
  return ScatterND(x, Unsqueeze(Positions(indices, x.size(0), IndexMode::kRaise), {1}), rows);
}

// Slicing the elements' own positions tells where the slice lies.
Value AssignSlice(Value x, const SliceAttrs& attrs,
                  const std::function<Value(Value)>& updates_for) {
  const Value places = SliceLeadingAxes(Reshape(Iota(x.builder(), x.count()), x.shape()), attrs);
  const Value flat = ScatterElements(Reshape(x, {x.count()}), Reshape(places, {places.count()}),
                                     Reshape(updates_for(places), {places.count()}), 0);
  return Reshape(flat, x.shape());
}

Value SliceAssign(Value x, Value updates, const SliceAttrs& attrs) {
  return AssignSlice(x, attrs, [&](Value places) {
    RequireShape(updates, places.shape(), "the assigned value");
    return updates;
  });
}

Value SliceAssignScalar(Value x, const SliceAttrs& attrs, const AssignedScalarAttrs& assigned) {
  return AssignSlice(x, attrs, [&](Value places) {
    return Full(x.builder(), x.dtype(), places.shape(), assigned.scalar);
  });
}

// A 1-D condition chooses whole rows, where ONNX would broadcast it along the last axis.
Value Choose(Value condition, Value a, Value b) {
  RequireShape(b, a.shape(), "the second choice");
  if (condition.rank() == 1) {
    RequireEqual(condition.size(0), a.size(0), "the length of the condition");
    condition = Unsqueeze(condition, AxisRange(1, a.rank()));
  } else {
    RequireShape(condition, a.shape(), "the condition");
  }
  return Where(Cast(condition, kBool), a, b);
}

Value BooleanMask(Value x, Value mask, const BooleanMaskAttrs& attrs) {
  Require(attrs.axis == 0, "only axis 0 can be masked");
  RequireShape(mask, {x.size(0)}, "the mask");
  return Gather(x, Squeeze(NonZero(mask), {0}));
}

Value IndexArray(Value x, const IndexArrayAttrs& attrs) {
  Values indices;
  for (int64_t axis : attrs.axes.value_or(AxisRange(0, x.rank()))) {
    const Value along = Iota(x.builder(), x.size(axis));
    indices.push_back(Expand(Unsqueeze(along, AxisRange(1, x.rank() - x.Axis(axis))), x.shape()));
  }
  return Stack(indices, -1);
}

// MXNet adds each coordinate in the input's own type, and truncates the sum.
Value Ravel(Value coordinates, const IndexedShapeAttrs& attrs) {
  RequireRank(coordinates, 2, "the coordinates");
  const DType lane = IsFloat(coordinates.dtype()) ? coordinates.dtype() : kInt64;
  const Values rows = Split(Cast(coordinates, lane), 0, Sizes(attrs.shape.size(), 1));
  Value position = Cast(rows[0], kInt64);
  for (size_t axis = 1; axis < rows.size(); ++axis) {
    position = Cast(Cast(position * attrs.shape[axis], lane) + rows[axis], kInt64);
  }
  return Cast(Squeeze(position, {0}), coordinates.dtype());
}

Value Unravel(Value positions, const IndexedShapeAttrs& attrs) {
  Value rest = Cast(positions, kInt64);
  Values coordinates(attrs.shape.size());
  for (size_t axis = coordinates.size() - 1; axis > 0; --axis) {
    RequireAtLeast(attrs.shape[axis], 1, "a size of the shape");
    const Value quotient = rest / attrs.shape[axis];
    coordinates[axis] = rest - quotient * attrs.shape[axis];
    rest = quotient;
  }
  coordinates[0] = rest;
  return Cast(Stack(coordinates, 0), positions.dtype());
}

constexpr Translator kIndexing[] = {
    {"take", Bind<Take>},
    {"Embedding", Bind<Embedding>},
    {"_contrib_SparseEmbedding", Bind<Embedding>},
    {"pick", Bind<Pick>},
    {"batch_take", Bind<BatchTake>},
    {"one_hot", Bind<OneHot>},
    {"gather_nd", Bind<GatherCoordinates>},
    {"scatter_nd", Bind<ScatterIntoZeros>},
    {"_scatter_set_nd", Bind<ScatterInto>},
    {"_contrib_index_copy", Bind<IndexCopy>},
    {"_slice_assign", Bind<SliceAssign>},
    {"_slice_assign_scalar", Bind<SliceAssignScalar>},
    {"where", Bind<Choose>},
    {"_contrib_boolean_mask", Bind<BooleanMask>},
    {"_contrib_index_array", Bind<IndexArray>},
    {"_ravel_multi_index", Bind<Ravel>},
    {"_unravel_index", Bind<Unravel>},
};

}  // namespace

std::span<const Translator> IndexingTranslators() { return kIndexing; }

}  // namespace onnxferry::mxnet
