// NumPy's operators that rearrange, join, split and repeat elements.

#include "frontend/mxnet/attrs/numpy_movement.h"

#include <algorithm>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/creation.h"
#include "runtime_check/references/mxnet/common/joining.h"
#include "runtime_check/references/mxnet/common/slicing.h"

namespace onnxferry::mxnet {
namespace {

using Inputs = std::span<const Tensor>;

Tensor MoveAxes(const Tensor& x, const MoveAxisAttrs& attrs) {
  std::map<int64_t, int64_t> source_of;
  Ints order = kernels::AllAxes(x.rank());
  for (size_t i = 0; i < attrs.source.size(); ++i) {
    const int64_t source = CheckedAxis(attrs.source[i], x.rank());
    source_of[CheckedAxis(attrs.destination[i], x.rank())] = source;
    std::erase(order, source);
  }
  Require(order.size() + source_of.size() == x.shape().size(), "an axis is named twice");
  for (const auto& [place, source] : source_of) order.insert(order.begin() + place, source);
  return kernels::Transpose(x, order);
}

Tensor RollAxis(const Tensor& x, const RollAxisAttrs& attrs) {
  const int64_t axis = CheckedAxis(attrs.axis, x.rank());
  const int64_t start = attrs.start < 0 ? attrs.start + x.rank() : attrs.start;
  return kernels::MoveAxis(x, axis, start - (axis < start));
}

template <int Rank>
Tensors AtLeast(Inputs inputs, const InputListAttrs& /*attrs*/) {
  Tensors results;
  for (const Tensor& x : inputs) {
    Shape shape = x.shape();
    if (x.rank() == 1 && Rank > 1) shape.insert(shape.begin(), 1);
    while (std::ssize(shape) < Rank) shape.push_back(1);
    results.push_back(x.Reshaped(shape));
  }
  return results;
}

Tensor BroadcastTo(const Tensor& x, const NumpyBroadcastAttrs& attrs) {
  Shape shape = attrs.shape;
  for (int64_t axis = -std::ssize(shape); int64_t& size : shape) {
    if (size == NumpyBroadcastAttrs::kKeep) size = x.size(axis);
    ++axis;
  }
  return kernels::Expand(x, shape);
}

Tensor Concatenate(Inputs inputs, const NumpyConcatAttrs& attrs) {
  return Join(inputs, attrs.concat);
}

Tensor StackSideways(Inputs inputs, const InputListAttrs& attrs) {
  const bool flat = std::ranges::all_of(inputs, [](const Tensor& x) { return x.rank() < 2; });
  return Join(AtLeast<1>(inputs, attrs), {flat ? 0 : 1});
}

Tensor StackRows(Inputs inputs, const InputListAttrs& attrs) {
  return Join(AtLeast<2>(inputs, attrs), {0});
}

Tensor StackInDepth(Inputs inputs, const InputListAttrs& attrs) {
  return Join(AtLeast<3>(inputs, attrs), {2});
}

Tensor StackColumns(Inputs inputs, const InputListAttrs& /*attrs*/) {
  Tensors columns;
  for (const Tensor& x : inputs) columns.push_back(x.rank() < 2 ? x.Reshaped({x.count(), 1}) : x);
  return Join(columns, {1});
}

Tensors SplitSideways(const Tensor& x, SplitAttrs attrs) {
  attrs.axis = x.rank() == 1 ? 0 : 1;
  return SplitAt(x, attrs);
}

Tensor Flip(Tensor x, const FlipAttrs& attrs) {
  for (int64_t axis : attrs.axis.value_or(kernels::AllAxes(x.rank()))) {
    x = kernels::Reverse(x, CheckedAxis(axis, x.rank()));
  }
  return x;
}

Tensor Roll(const Tensor& input, const RollAttrs& attrs) {
  if (input.count() == 0) return input;
  Tensor x = attrs.axis ? input : input.Reshaped({input.count()});
  for (size_t turn = 0; int64_t listed : attrs.axis.value_or(Ints{0})) {
    const int64_t axis = CheckedAxis(listed, x.rank());
    const int64_t shift = attrs.shift[attrs.shift.size() == 1 ? 0 : turn++];
    const int64_t size = x.size(axis);
    Tensor sources = kernels::Iota(size);
    for (int64_t& i : sources.mutable_values<int64_t>()) i = (i + size - shift % size) % size;
    x = kernels::Gather(x, sources, axis);
  }
  return x.Reshaped(input.shape());
}

Tensor TurnByQuarters(Tensor x, const QuarterTurnAttrs& attrs) {
  const int64_t second = CheckedAxis(attrs.axes[1], x.rank());
  Ints swapped = kernels::AllAxes(x.rank());
  std::swap(swapped[CheckedAxis(attrs.axes[0], x.rank())], swapped[second]);
  for (int64_t turn = 0; turn < (attrs.k & 3); ++turn) {
    x = kernels::Transpose(kernels::Reverse(x, second), swapped);
  }
  return x;
}

Tensor PadByExtremes(Tensor x, const NumpyPadAttrs& attrs) {
  const bool largest = attrs.mode == NumpyPadAttrs::Mode::kMaximum;
  auto better = [largest](auto best, auto next) {
    return (largest ? next > best : next < best) ? next : best;
  };
  for (int64_t axis = x.rank() - 1; axis >= 0; --axis) {
    if (attrs.before[axis] == 0 && attrs.after[axis] == 0) continue;
    Tensor best = kernels::SliceAxis(x, axis, {0, 1});
    for (int64_t i = 1; i < x.size(axis); ++i) {
      best = kernels::Zip(best, kernels::SliceAxis(x, axis, {i, 1}), better);
    }
    auto margin = [&](int64_t width) {
      return kernels::Expand(best, kernels::WithSize(x.shape(), axis, width));
    };
    x = kernels::Concat(Tensors{margin(attrs.before[axis]), x, margin(attrs.after[axis])}, axis);
  }
  return x;
}

Tensor PadAnyAxes(const Tensor& x, const NumpyPadAttrs& attrs) {
  using enum NumpyPadAttrs::Mode;
  Require(attrs.before.size() == x.shape().size() && attrs.after.size() == x.shape().size(),
          "pad_width does not cover the axes");
  if (attrs.mode == kMaximum || attrs.mode == kMinimum) return PadByExtremes(x, attrs);
  const kernels::PadMode mode = attrs.mode == kEdge        ? kernels::PadMode::kEdge
                                : attrs.mode == kReflect   ? kernels::PadMode::kReflect
                                : attrs.mode == kSymmetric ? kernels::PadMode::kSymmetric
                                                           : kernels::PadMode::kConstant;
  return kernels::Pad(x, attrs.before, attrs.after, mode,
                      Tensor::Full(x.dtype(), {}, attrs.constant_value));
}

Tensor RepeatEach(const Tensor& input, const RepeatsAttrs& attrs) {
  const auto [x, axis] = AlongAxis(input, attrs.axis);
  if (axis != 0) Refuse("MXNet's result is not defined along any axis but 0");
  int64_t total = 0;
  for (int64_t count : attrs.repeats) total += NumElements(Shape{count});
  if (total == 0) return Tensor::Zeros(x.dtype(), {0});
  if (attrs.repeats.size() == 1) return Repeat(x, {total, 0});
  Tensor sources = Tensor::Uninitialized(kInt64, {total});
  auto next = sources.mutable_values<int64_t>().begin();
  for (int64_t row = 0; int64_t count : attrs.repeats) next = std::fill_n(next, count, row++);
  return kernels::Gather(x, sources, 0);
}

Tensor TakeDiagonal(const Tensor& x, const DiagonalAttrs& attrs) { return Diagonal(x, attrs); }

Tensor FlatOnDiagonal(const Tensor& x, const WhichDiagonalAttrs& attrs) {
  return DiagonalMatrix(x.Reshaped({x.count()}), attrs.k);
}

template <bool Upper>
Tensor KeepTriangle(const Tensor& x, const WhichDiagonalAttrs& attrs) {
  const int64_t rows = x.size(x.rank() == 1 ? 0 : -2);
  const Tensor kept = Upper ? kernels::Transpose(LowerTriangle(x.size(-1), rows, -attrs.k), {1, 0})
                            : LowerTriangle(rows, x.size(-1), attrs.k);
  return kernels::Where(kept, x, Tensor::Zeros(x.dtype(), {}));
}

using enum Agreement;
constexpr Reference kNumpyMovement[] = {
    {"_np_moveaxis", Bind<MoveAxes>, kExact},
    {"_npi_moveaxis", Bind<MoveAxes>, kExact},
    {"_npi_rollaxis", Bind<RollAxis>, kExact},
    {"_np_atleast_1d", Bind<AtLeast<1>>, kExact},
    {"_npi_atleast_1d", Bind<AtLeast<1>>, kExact},
    {"_np_atleast_2d", Bind<AtLeast<2>>, kExact},
    {"_npi_atleast_2d", Bind<AtLeast<2>>, kExact},
    {"_np_atleast_3d", Bind<AtLeast<3>>, kExact},
    {"_npi_atleast_3d", Bind<AtLeast<3>>, kExact},
    {"_npi_broadcast_to", Bind<BroadcastTo>, kExact},
    {"_npi_concatenate", Bind<Concatenate>, kExact},
    {"_npi_hstack", Bind<StackSideways>, kExact},
    {"_npi_vstack", Bind<StackRows>, kExact},
    {"_npi_dstack", Bind<StackInDepth>, kExact},
    {"_npi_column_stack", Bind<StackColumns>, kExact},
    {"_npi_hsplit", Bind<SplitSideways>, kExact},
    {"_npi_dsplit", Bind<SplitAt>, kExact},
    {"_npi_flip", Bind<Flip>, kExact},
    {"_np_roll", Bind<Roll>, kExact},
    {"_npi_roll", Bind<Roll>, kExact},
    {"_npi_rot90", Bind<TurnByQuarters>, kExact},
    {"_npi_pad", Bind<PadAnyAxes>, kExact},
    {"_npi_repeats", Bind<RepeatEach>, kExact},
    {"_np_diagonal", Bind<TakeDiagonal>, kExact},
    {"_npi_diagonal", Bind<TakeDiagonal>, kExact},
    {"_np_diagflat", Bind<FlatOnDiagonal>, kExact},
    {"_npi_diagflat", Bind<FlatOnDiagonal>, kExact},
    {"_npi_tril", Bind<KeepTriangle<false>>, kExact},
    {"_npi_triu", Bind<KeepTriangle<true>>, kExact},
};

}  // namespace

std::span<const Reference> NumpyMovementReferences() { return kNumpyMovement; }

}  // namespace onnxferry::mxnet
