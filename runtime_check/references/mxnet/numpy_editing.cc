// NumPy's operators that pick, remove, insert and overwrite elements by their places.

#include "frontend/mxnet/attrs/numpy_editing.h"

#include <algorithm>

#include "frontend/mxnet/attrs/creation.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/joining.h"
#include "runtime_check/references/mxnet/common/slicing.h"

namespace onnxferry::mxnet {
namespace {

Tensor PlacesInSlice(int64_t size, const PlacesAttrs& attrs) {
  return kernels::Slice(kernels::Iota(size), SliceRanges({size}, attrs.slice()));
}

Tensor Delete(const Tensor& input, const std::optional<Tensor>& listed, const PlacesAttrs& attrs) {
  if (attrs.axis && input.rank() == 0) return input;
  const auto [x, axis] = AlongAxis(input, attrs.axis);
  const int64_t size = x.size(axis);
  Require(attrs.step || attrs.index || listed, "nothing says what to delete");
  const Tensor places = attrs.step ? PlacesInSlice(size, attrs)
                        : attrs.index
                            ? kernels::Gather(kernels::Iota(size), Tensor::Scalar(*attrs.index), 0)
                            : *listed;
  Tensor kept = Tensor::Full(kBool, {size}, 1);
  for (double place : places.ToVector<double>()) {
    if (place >= 0 && place < size) kept.mutable_values<bool>()[static_cast<size_t>(place)] = false;
  }
  return kernels::Gather(x, kernels::NonZeroPositions(kept), axis);
}

Tensor Insert(const AlongAxis& target, const Tensor& places, const std::optional<Tensor>& input,
              const InsertAttrs& attrs) {
  const auto& [x, axis] = target;
  Require(input || attrs.value, "there is nothing to insert");
  Tensor values = (input ? *input : Tensor::Scalar(*attrs.value)).As(x.dtype());
  Shape aligned(x.rank(), 1);
  std::copy_n(values.shape().rbegin(), std::min(values.rank(), x.rank()), aligned.rbegin());
  values = values.Reshaped(aligned);
  if (places.rank() == 0) values = kernels::MoveAxis(values, 0, axis);
  const int64_t count = places.count() == 1 ? values.size(axis) : places.count();
  values = kernels::Expand(values, kernels::WithSize(x.shape(), axis, count));

  // The slices of x are numbered first, then the new ones.
  const int64_t size = x.size(axis);
  const Ints listed = places.ToVector<int64_t>();
  std::vector<Ints> arrivals(size + 1);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t place = listed[i % listed.size()];
    Require(place >= -size && place <= size, "cannot insert at ", place, " in a length of ", size);
    arrivals[place < 0 ? place + size : place].push_back(size + i);
  }
  Ints sources;
  for (int64_t place = 0; place <= size; ++place) {
    sources.insert(sources.end(), arrivals[place].begin(), arrivals[place].end());
    if (place < size) sources.push_back(place);
  }
  return kernels::Gather(kernels::Concat(Tensors{x, values}, axis), Tensor::Vector(sources), axis);
}

Tensor InsertAtIndex(const Tensor& x, const std::optional<Tensor>& values,
                     const InsertAttrs& attrs) {
  Require(attrs.index.has_value(), "nothing says where to insert");
  return Insert({x, attrs.axis}, Tensor::Scalar(*attrs.index), values, attrs);
}

Tensor InsertAtSlice(const Tensor& x, const std::optional<Tensor>& values,
                     const InsertAttrs& attrs) {
  const AlongAxis target(x, attrs.axis);
  return Insert(target, PlacesInSlice(target.x.size(target.axis), attrs), values, attrs);
}

Tensor InsertAtTensor(const Tensor& x, const Tensor& second, const std::optional<Tensor>& third,
                      const InsertAttrs& attrs) {
  return third ? Insert({x, attrs.axis}, *third, second, attrs)
               : Insert({x, attrs.axis}, second, std::nullopt, attrs);
}

Tensor AssignTensor(const Tensor& x, const Tensor& mask, const Tensor& values,
                    const MaskAssignAttrs& attrs) {
  const Tensor chosen = kernels::NonZeroPositions(mask);
  if (chosen.count() == 0 || x.count() == 0) return x;
  const int64_t leading = kernels::SplitAt(x.shape(), attrs.start_axis).outer;
  const int64_t trailing = x.count() / leading / mask.count();
  const Shape written = {leading, chosen.count(), trailing};
  const bool one_each =
      values.rank() == x.rank() - mask.rank() + 1 && values.size(attrs.start_axis) != 1;
  const Shape given = values.count() == 1 ? Shape()
                      : one_each          ? written
                                          : Shape{leading, 1, trailing};
  return kernels::ScatterElements(x.Reshaped({leading, mask.count(), trailing}),
                                  kernels::Expand(chosen.Reshaped({chosen.count(), 1}), written),
                                  kernels::Expand(values.Reshaped(given), written), 1)
      .Reshaped(x.shape());
}

Tensor AssignNumber(const Tensor& x, const Tensor& mask, const MaskAssignAttrs& attrs,
                    const FillValueAttrs& fill) {
  return AssignTensor(x, mask, Tensor::Full(x.dtype(), {}, fill.value), attrs);
}

Tensor TakeRows(const Tensor& x, const Tensor& indices) {
  return kernels::Gather(x, indices.dtype() == kBool ? kernels::NonZeroPositions(indices) : indices,
                         0);
}

Tensor TakeByCoordinates(const Tensor& x, const Tensor& indices) {
  return kernels::GatherND(x, kernels::MoveAxis(indices, 0, indices.rank() - 1));
}

template <kernels::Update How>
Tensor WriteByCoordinates(const Tensor& x, const Tensor& indices, const Tensor& values) {
  const Tensor columns = indices.rank() < 2 ? indices.Reshaped({1, indices.count()}) : indices;
  Shape slices = {columns.size(1)};
  for (int64_t axis = columns.size(0); axis < x.rank(); ++axis) slices.push_back(x.size(axis));
  return kernels::ScatterND(x, kernels::Transpose(columns, {1, 0}), kernels::Expand(values, slices),
                            How);
}

Tensor FillDiagonal(const Tensor& x, const FillDiagonalAttrs& attrs) {
  int64_t step = 0;
  for (int64_t stride : kernels::StridesOf(x.shape())) step += stride;
  const bool stops_early = x.rank() == 2 && !attrs.wrap && x.size(0) > x.size(1);
  const int64_t end = stops_early ? x.size(1) * x.size(1) : x.count();
  Require(x.rank() >= 2, "the input has no diagonal");
  Ints places;
  std::vector<double> values;
  for (int64_t place = 0; place < end; place += step) {
    values.push_back(attrs.values[places.size() % attrs.values.size()]);
    places.push_back(place);
  }
  return kernels::ScatterElements(x.Reshaped({x.count()}), Tensor::Vector(places),
                                  Tensor::Vector(values).As(x.dtype()), 0)
      .Reshaped(x.shape());
}

Tensor NonZeroPlaces(const Tensor& x) {
  return kernels::Transpose(kernels::NonZeroCoordinates(x.rank() > 0 ? x : x.Reshaped({1})),
                            {1, 0});
}

Tensor CheckConstraint(const Tensor& holds, const ConstraintAttrs& attrs) {
  Require(kernels::NonZeroPositions(holds).count() == holds.count(), attrs.message);
  return Tensor::Scalar(true);
}

using enum Agreement;
constexpr Reference kNumpyEditing[] = {
    {"_npi_delete", Bind<Delete>, kExact},
    {"_npi_insert_scalar", Bind<InsertAtIndex>, kExact},
    {"_npi_insert_slice", Bind<InsertAtSlice>, kExact},
    {"_npi_insert_tensor", Bind<InsertAtTensor>, kExact},
    {"_npi_boolean_mask_assign_scalar", Bind<AssignNumber>, kExact},
    {"_npi_boolean_mask_assign_tensor", Bind<AssignTensor>, kExact},
    {"_npi_advanced_indexing", Bind<TakeRows>, kExact},
    {"_npi_advanced_indexing_multiple", Bind<TakeByCoordinates>, kExact},
    {"_npx_index_add", Bind<WriteByCoordinates<kernels::Update::kAdd>>, kSummed},
    {"_npx_index_update", Bind<WriteByCoordinates<kernels::Update::kReplace>>, kExact},
    {"_npi_fill_diagonal", Bind<FillDiagonal>, kExact},
    {"_npx_nonzero", Bind<NonZeroPlaces>, kDiscrete},
    {"_npx_constraint_check", Bind<CheckConstraint>, kExact},
};

}  // namespace

std::span<const Reference> NumpyEditingReferences() { return kNumpyEditing; }

}  // namespace onnxferry::mxnet
