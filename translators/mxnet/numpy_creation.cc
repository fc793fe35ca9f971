// NumPy's operators that make a tensor from attributes and shapes alone.

#include "frontend/mxnet/attrs/numpy_creation.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "onnx_emit/functions.h"
#include "translators/mxnet/common/creation.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/open_shape.h"

namespace onnxferry::mxnet {
namespace {

Value Filled(Translation& translation, const NumpyFullAttrs& attrs) {
  return Expand(translation.Constant(attrs.value.As(attrs.dtype)), ShapeOf(translation, attrs));
}

Value FilledLike(Value x, const FullLikeAttrs& attrs) {
  return Full(x.builder(), attrs.dtype.value_or(x.dtype()), x.shape(), attrs.fill_value);
}

Value Arange(Builder& builder, ProgressionAttrs terms, const ArangeAttrs& attrs) {
  Require(terms.repeat == 1 && (attrs.stop || !attrs.infer_range),
          "repeat and infer_range do not apply");
  const double stop = attrs.stop ? *attrs.stop : std::exchange(terms.start, 0);
  const double steps = std::ceil((stop - terms.start) / terms.step);
  Require(terms.step != 0 && steps <= kMaxElements, "the range is past the size limit");
  return Progression(builder, attrs.dtype, static_cast<int64_t>(std::max(steps, 0.0)), terms);
}

Value SpaceEvenly(Builder& builder, const NumpyLinspaceAttrs& attrs) {
  const Value points = Linspace(builder, attrs);
  if (!attrs.exact_start.defined() || attrs.num == 0) return points;
  auto exactly = [&](const Tensor& end) {
    return builder.Constant(end.As(attrs.dtype).Reshaped({1}));
  };
  const bool reaches_stop = attrs.endpoint && attrs.num > 1;
  Values parts = {exactly(attrs.exact_start), Narrow(points, 0, 1, attrs.num - 1 - reaches_stop)};
  if (reaches_stop) parts.push_back(exactly(attrs.exact_stop));
  return Concat(parts, 0);
}

Value SpaceGeometrically(Builder& builder, const LogspaceAttrs& attrs) {
  LinspaceAttrs exponents = attrs;
  exponents.dtype = kFloat64;
  return Cast(Pow(attrs.base, Linspace(builder, exponents)), attrs.dtype);
}

template <typename Attrs>
Value Eye(Builder& builder, const Attrs& attrs) {
  return OnesOnDiagonal(builder, attrs);
}

Value Tri(Builder& builder, const NumpyEyeAttrs& attrs) {
  return Cast(LowerTriangle(builder, attrs.rows, attrs.columns, attrs.k), attrs.dtype);
}

Values TriangleIndices(Builder& builder, const TriangleIndicesAttrs& attrs) {
  const Value mask = LowerTriangle(builder, attrs.rows, attrs.columns, attrs.k);
  // Rows before `first` are empty, those from `full` on are whole, and those between grow by one.
  const int64_t k = std::clamp(attrs.k, -attrs.rows, attrs.columns);
  const int64_t first = std::max<int64_t>(-k, 0);
  const int64_t full = std::clamp(attrs.columns - k, first, attrs.rows);
  const int64_t count =
      (full - first) * (first + full + 2 * k + 1) / 2 + (attrs.rows - full) * attrs.columns;
  const Value places = Emit("NonZero", {mask}, {}, Sizes{2, count});
  return {Gather(places, builder.Scalar(0)), Gather(places, builder.Scalar(1))};
}

Value DiagonalIndices(Value x) {
  RequireRankAtLeast(x, 2, "the input");
  RequireShape(x, Sizes(x.rank(), x.size(0)), "the input");
  return Expand(Iota(x.builder(), x.size(0)), {x.rank(), x.size(0)});
}

Value GridIndices(Builder& builder, const GridIndicesAttrs& attrs) {
  const Sizes shape = ToSizes(attrs.dimensions);
  Values planes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Value line = Cast(Iota(builder, shape[axis]), attrs.dtype);
    planes.push_back(Expand(Unsqueeze(line, AxisRange(1, shape.size() - axis)), shape));
  }
  return Stack(planes, 0);
}

// a[0] + a[1] cos(t) + a[2] cos(2t), for t over one turn. MXNet takes the angles in float32.
Value CosineTaper(Builder& builder, const TaperAttrs& attrs, const std::vector<double>& a) {
  const int64_t length = std::max<int64_t>(attrs.length, 0);
  // An integer type truncates each coefficient to 0.
  if (length <= 1 || !IsFloat(attrs.dtype))
    return Full(builder, attrs.dtype, {length}, length == 1);
  const Value position = Cast(Iota(builder, length), kFloat32);
  Value sum = builder.Scalar(attrs.dtype, a[0]);
  for (size_t order = 1; order < a.size(); ++order) {
    const Value angle = position * (2 * std::numbers::pi * order) / (length - 1);
    sum = sum + a[order] * Cos(Cast(angle, attrs.dtype));
  }
  return sum;
}

Value Hanning(Builder& builder, const TaperAttrs& attrs) {
  return CosineTaper(builder, attrs, {0.5, -0.5});
}
Value Hamming(Builder& builder, const TaperAttrs& attrs) {
  return CosineTaper(builder, attrs, {0.54, -0.46});
}
Value Blackman(Builder& builder, const TaperAttrs& attrs) {
  return CosineTaper(builder, attrs, {0.42, -0.5, 0.08});
}

constexpr Translator kNumpyCreation[] = {
    {"_npi_full", Bind<Filled>},
    {"_npi_full_like", Bind<FilledLike>},
    {"_npi_arange", Bind<Arange>},
    {"_npi_linspace", Bind<SpaceEvenly>},
    {"_npi_logspace", Bind<SpaceGeometrically>},
    {"_npi_eye", Bind<Eye<NumpyEyeAttrs>>},
    {"_npi_identity", Bind<Eye<IdentityAttrs>>},
    {"_npi_tri", Bind<Tri>},
    {"_npi_tril_indices", Bind<TriangleIndices>},
    {"_npi_diag_indices_from", Bind<DiagonalIndices>},
    {"_npi_indices", Bind<GridIndices>},
    {"_npi_hanning", Bind<Hanning>},
    {"_npi_hamming", Bind<Hamming>},
    {"_npi_blackman", Bind<Blackman>},
};

}  // namespace

std::span<const Translator> NumpyCreationTranslators() { return kNumpyCreation; }

}  // namespace onnxferry::mxnet
