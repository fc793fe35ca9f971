// NumPy's operators that pick, remove, insert and overwrite elements by their places.

#include "frontend/mxnet/attrs/numpy_editing.h"

#include "frontend/mxnet/attrs/creation.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/joining.h"
#include "translators/mxnet/common/slicing.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value Flat(Value x) { return Reshape(x, {x.count()}); }

Value Indices(Value x) {
  Require(IsInteger(x.dtype()), "indices must be integers, but are ", ToString(x.type()));
  return Cast(x, kInt64);
}

// The slices along `axis` for which a vector is true.
Value Keep(Value x, Value kept, int64_t axis) {
  return Emit("Compress", {x, kept}, {{"axis", x.Axis(axis)}});
}

// Replaces `removed` slices from `place` on.
Value Splice(Value x, int64_t axis, int64_t place, int64_t removed, const Values& inserted) {
  const Size& size = x.size(axis);
  const Size head = place < 0 ? size + place : place;
  Values parts = inserted;
  if (head != 0) parts.insert(parts.begin(), Narrow(x, axis, 0, head));
  const Value tail = Narrow(x, axis, head + removed, size - head - removed);
  if (parts.empty() || tail.size(axis) != 0) parts.push_back(tail);
  return Concat(parts, axis);
}

Value Delete(Value x, std::optional<Value> listed, const PlacesAttrs& attrs) {
  x = FlatWithoutAxis(x, attrs.axis);
  if (x.rank() == 0) return x;
  const int64_t axis = x.Axis(attrs.axis.value_or(0));
  if (attrs.index && !attrs.step) return Splice(x, axis, *attrs.index, 1, {});
  Require(attrs.step || listed, "nothing says what to delete");

  Builder& builder = x.builder();
  const Size& size = x.size(axis);
  const Value given =
      attrs.step ? SliceLeadingAxes(Iota(builder, size), attrs.slice()) : Flat(*listed);
  // MXNet ignores places outside the axis, negative ones too. They go to a spare slot.
  const Value wide = Cast(given, kFloat64);
  const Value places = Where((wide >= 0) & (wide < size), Cast(given, kInt64), size);
  const Value marks = ScatterElements(Full(builder, kBool, {size + 1}, 1), places,
                                      Full(builder, kBool, places.shape(), 0), 0);
  const Value kept = Narrow(marks, 0, 0, size);
  if (!attrs.step || !size.known()) return Keep(x, kept, axis);
  return Gather(x, Flat(Emit("NonZero", {kept}, {}, Sizes{1, size - given.count()})), axis);
}

// What an insertion puts into x, in its dtype and at its rank.
Value Insertable(Value x, std::optional<Value> input, const InsertAttrs& attrs) {
  Require(input.has_value() != attrs.value.has_value(), "expected either values or val");
  const Value values =
      input ? Cast(*input, x.dtype()) : x.builder().Scalar(x.dtype(), *attrs.value);
  const int64_t missing = x.rank() - values.rank();
  return Squeeze(Unsqueeze(values, AxisRange(0, missing)), AxisRange(0, -missing));
}

Value AsSlicesOf(Value x, int64_t axis, Value values, const Size& count) {
  Sizes shape = x.shape();
  shape[axis] = count;
  return Expand(values, shape);
}

// One place takes all the values. Otherwise each place takes one slice of them.
Value InsertBefore(Value x, int64_t axis, Value places, Value values) {
  Size count = values.size(axis);
  if (count == 1) {
    count = places.count();
  } else if (places.count().known() && places.count() != 1) {
    count = RequireEqual(count, places.count(), "the number of values, one for each place");
  }
  const Size& size = x.size(axis);
  places = Expand(Flat(Where(places < 0, places + size, places)), {count});
  // A stable sort puts each new slice ahead of the old one that had its place.
  const Value keys = Concat({places, Iota(x.builder(), size)}, 0);
  const Value order = TopK(keys, keys.size(0), 0, false).indices;
  return Gather(Concat({AsSlicesOf(x, axis, values, count), x}, axis), order, axis);
}

// With a scalar for a place, the first axis of the values runs along `axis`.
Value InsertAtIndex(Value x, std::optional<Value> input, const InsertAttrs& attrs) {
  Require(attrs.index.has_value(), "int_ind is missing");
  x = FlatWithoutAxis(x, attrs.axis);
  const int64_t axis = x.Axis(attrs.axis.value_or(0));
  const Value values = MoveAxis(Insertable(x, input, attrs), 0, axis);
  return Splice(x, axis, *attrs.index, 0, {AsSlicesOf(x, axis, values, values.size(axis))});
}

Value InsertAtSlice(Value x, std::optional<Value> input, const InsertAttrs& attrs) {
  x = FlatWithoutAxis(x, attrs.axis);
  const int64_t axis = x.Axis(attrs.axis.value_or(0));
  const Value places = SliceLeadingAxes(Iota(x.builder(), x.size(axis)), attrs.slice());
  return InsertBefore(x, axis, places, Insertable(x, input, attrs));
}

Value InsertAtTensor(Value x, Value second, std::optional<Value> third, const InsertAttrs& attrs) {
  x = FlatWithoutAxis(x, attrs.axis);
  const int64_t axis = x.Axis(attrs.axis.value_or(0));
  const Value places = Indices(third.value_or(second));
  const Value values = Insertable(x, third ? std::optional(second) : std::nullopt, attrs);
  if (places.rank() > 0) return InsertBefore(x, axis, places, values);
  if (values.size(0) != values.size(axis)) {
    Refuse("MXNet miscounts these values for a scalar place; make the place a vector");
  }
  return InsertBefore(x, axis, places, MoveAxis(values, 0, axis));
}

// The mask as booleans that broadcast against x.
Value MaskOver(Value x, Value mask, const MaskAssignAttrs& attrs) {
  const int64_t end = attrs.start_axis + mask.rank();
  Require(attrs.start_axis >= 0 && end <= x.rank(), "the mask does not fit the input's axes");
  RequireShape(mask, x.sizes(attrs.start_axis, end), "the mask");
  return Unsqueeze(Cast(mask, kBool), AxisRange(end - x.rank(), 0));
}

Value AssignNumber(Value x, Value mask, const MaskAssignAttrs& attrs, const FillValueAttrs& fill) {
  return Where(MaskOver(x, mask, attrs), x.builder().Scalar(x.dtype(), fill.value), x);
}

// The values are one number, one slice for all the chosen places, or a slice for each.
Value AssignTensor(Value x, Value mask, Value values, const MaskAssignAttrs& attrs) {
  const Value chosen = MaskOver(x, mask, attrs);
  if (values.count() == 1) return Where(chosen, Reshape(values, {}), x);
  const int64_t axis = attrs.start_axis;
  Sizes slice = x.shape();
  std::fill_n(slice.begin() + axis, mask.rank(), 1);
  if (values.rank() != x.rank() - mask.rank() + 1 || values.size(axis) == 1) {
    return Where(chosen, Reshape(values, slice), x);
  }
  // The running count of chosen places starts at 1, so a dummy slice goes first.
  Sizes dummy(values.rank(), 0);
  dummy[axis] = 1;
  Value turn = CumSum(Cast(Flat(chosen), kInt64), 0);
  if (!values.size(axis).known()) {
    turn = Where(x.builder().Scalar(values.size(axis)) == 1, 1, turn);
  }
  const Value spread = Gather(Pad(values, dummy, Sizes(values.rank(), 0)), turn, axis);
  return Where(chosen, Reshape(spread, x.shape()), x);
}

Value TakeRows(Value x, Value indices) {
  if (indices.dtype() != kBool) return Gather(x, Indices(indices));
  RequireShape(indices, {x.size(0)}, "the mask");
  return Keep(x, indices, 0);
}

Value TakeByCoordinates(Value x, Value indices) {
  RequireRankAtLeast(x, indices.size(0).number(), "the indexed input");
  return GatherND(x, MoveAxis(Indices(indices), 0, -1));
}

// Column i of the indices holds the coordinates of the i-th slice to write. This goes through
// ScatterElements because ScatterND may write on several threads, where repeated indices race.
template <bool Adds>
Value WriteByCoordinates(Value x, Value indices, Value values) {
  Require(indices.rank() <= 2, "the indices must have rank 2 at most");
  indices = Cast(Unsqueeze(indices, AxisRange(0, 2 - indices.rank())), kInt64);
  const int64_t axes = indices.size(0).number();
  RequireAtLeast(indices.count(), 1, "the number of indices");
  RequireRankAtLeast(x, axes, "the input");
  Value row = Narrow(indices, 0, 0, 1);
  for (int64_t axis = 1; axis < axes; ++axis)
    row = row * x.size(axis) + Narrow(indices, 0, axis, 1);

  Sizes slices = x.sizes(axes - 1);
  slices[0] = indices.size(1);
  const Size width = Product(x.sizes(axes));
  const Value updates = Reshape(Expand(values, slices), {slices[0], width});
  const Value rows = Expand(Transpose(row, {1, 0}), updates.shape());
  const Value table = Reshape(x, {Product(x.sizes(0, axes)), width});
  return Reshape(ScatterElements(table, rows, updates, 0, Adds ? "add" : "none"), x.shape());
}

Value FillDiagonal(Value x, const FillDiagonalAttrs& attrs) {
  RequireRankAtLeast(x, 2, "the input");
  if (x.rank() > 2) RequireShape(x, Sizes(x.rank(), x.size(0)), "an input of rank over 2");
  Size stride = 0;
  for (int64_t axis = 1; axis <= x.rank(); ++axis) stride = stride + Product(x.sizes(axis));
  const Size count = attrs.wrap ? CeilDiv(x.count(), stride) : Min(x.size(0), x.size(1));
  const Value turn = Iota(x.builder(), count);
  const Value values = x.builder().Constant(Tensor::Vector(attrs.values).As(x.dtype()));
  const Value updates = Gather(values, Mod(turn, values.size(0)));
  return Reshape(ScatterElements(Flat(x), turn * stride, updates, 0), x.shape());
}

Value NonZeroPlaces(Value x) { return Transpose(NonZero(x.rank() == 0 ? Flat(x) : x), {1, 0}); }

// MXNet stops with an error unless all hold. So does the file, through an index out of range.
Value CheckConstraint(Value holds, const ConstraintAttrs& /*attrs*/) {
  const Value broken = !ReduceAll(holds, AxisRange(0, holds.rank()));
  return Gather(Full(holds.builder(), kBool, {1}, 1), Cast(broken, kInt64));
}

constexpr Translator kNumpyEditing[] = {
    {"_npi_delete", Bind<Delete>},
    {"_npi_insert_scalar", Bind<InsertAtIndex>},
    {"_npi_insert_slice", Bind<InsertAtSlice>},
    {"_npi_insert_tensor", Bind<InsertAtTensor>},
    {"_npi_boolean_mask_assign_scalar", Bind<AssignNumber>},
    {"_npi_boolean_mask_assign_tensor", Bind<AssignTensor>},
    {"_npi_advanced_indexing", Bind<TakeRows>},
    {"_npi_advanced_indexing_multiple", Bind<TakeByCoordinates>},
    {"_npx_index_add", Bind<WriteByCoordinates<true>>},
    {"_npx_index_update", Bind<WriteByCoordinates<false>>},
    {"_npi_fill_diagonal", Bind<FillDiagonal>},
    {"_npx_nonzero", Bind<NonZeroPlaces>},
    {"_npx_constraint_check", Bind<CheckConstraint>},
};

}  // namespace

std::span<const Translator> NumpyEditingTranslators() { return kNumpyEditing; }

}  // namespace onnxferry::mxnet
