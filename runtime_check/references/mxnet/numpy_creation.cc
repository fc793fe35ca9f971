// NumPy's operators that make a tensor from attributes and shapes alone.

#include "frontend/mxnet/attrs/numpy_creation.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/references/mxnet/common/creation.h"
#include "runtime_check/references/mxnet/common/open_shape.h"

namespace onnxferry::mxnet {
namespace {

Tensor Filled(Interpreter& interpreter, const SourceNode& node, const NumpyFullAttrs& attrs) {
  return kernels::Expand(attrs.value.As(attrs.dtype), ShapeOf(interpreter, node, attrs));
}

Tensor FilledLike(const Tensor& x, const FullLikeAttrs& attrs) {
  return Tensor::Full(attrs.dtype.value_or(x.dtype()), x.shape(), attrs.fill_value);
}

Tensor Arange(ProgressionAttrs terms, const ArangeAttrs& attrs) {
  Require(terms.step != 0, "the step must not be 0");
  const double stop = attrs.stop.value_or(terms.start);
  if (!attrs.stop) terms.start = 0;
  const double count = std::max(std::ceil((stop - terms.start) / terms.step), 0.0);
  return Progression(attrs.dtype, {Tensor::Scalar(count).Item<int64_t>()}, terms);
}

Tensor SpaceEvenly(const NumpyLinspaceAttrs& attrs) {
  Tensor points = Linspace(attrs);
  auto write = [&](int64_t place, const Tensor& end) {
    points = kernels::ScatterND(points, Tensor::Vector(Ints{place}), end.As(attrs.dtype));
  };
  if (attrs.exact_start.defined() && attrs.num > 0) {
    if (attrs.endpoint) write(attrs.num - 1, attrs.exact_stop);
    write(0, attrs.exact_start);
  }
  return points;
}

Tensor SpaceGeometrically(LogspaceAttrs attrs) {
  const DType dtype = std::exchange(attrs.dtype, kFloat64);
  return kernels::MapIn<double>(Linspace(attrs), [&](double e) { return std::pow(attrs.base, e); })
      .As(dtype);
}

template <typename Attrs>
Tensor Eye(const Attrs& attrs) {
  return OnesOnDiagonal(attrs);
}

Tensor Tri(const NumpyEyeAttrs& attrs) {
  return LowerTriangle(attrs.rows, attrs.columns, attrs.k).As(attrs.dtype);
}

Tensors TriangleIndices(const TriangleIndicesAttrs& attrs) {
  const Tensor places =
      kernels::NonZeroCoordinates(LowerTriangle(attrs.rows, attrs.columns, attrs.k));
  return {kernels::Pick(places, 0, 0), kernels::Pick(places, 0, 1)};
}

Tensor DiagonalIndices(const Tensor& x) {
  return kernels::Stack(Tensors(x.rank(), kernels::Iota(x.size(0))), 0);
}

Tensor GridIndices(const GridIndicesAttrs& attrs) {
  Shape shape = attrs.dimensions;
  shape.insert(shape.begin(), std::ssize(attrs.dimensions));
  const Tensor everywhere = Tensor::Full(kBool, attrs.dimensions, 1);
  return kernels::NonZeroCoordinates(everywhere).Reshaped(shape).As(attrs.dtype);
}

// weight * cos(2 pi turns i / (length - 1)). MXNet's pi is a float.
Tensor Wave(const TaperAttrs& attrs, double weight, float turns) {
  Tensor angles = kernels::Iota(std::max<int64_t>(attrs.length, 0)).As(kFloat32);
  for (float& i : angles.mutable_values<float>()) {
    i = 2 * turns * std::numbers::pi_v<float> * i / static_cast<float>(attrs.length - 1);
  }
  return kernels::Multiply(
      Tensor::Full(attrs.dtype, {}, weight),
      kernels::MapFloats(angles.As(attrs.dtype), [](auto t) { return std::cos(t); }));
}

Tensor Taper(const TaperAttrs& attrs, double mean, double first, double second = 0) {
  if (attrs.length == 1) return Tensor::Full(attrs.dtype, {1}, 1);
  const Tensor level = Tensor::Full(attrs.dtype, {}, mean);
  return kernels::Add(kernels::Subtract(level, Wave(attrs, first, 1)), Wave(attrs, second, 2));
}

Tensor Hanning(const TaperAttrs& attrs) { return Taper(attrs, 0.5, 0.5); }
Tensor Hamming(const TaperAttrs& attrs) { return Taper(attrs, 0.54, 0.46); }
Tensor Blackman(const TaperAttrs& attrs) { return Taper(attrs, 0.42, 0.5, 0.08); }

using enum Agreement;
constexpr Reference kNumpyCreation[] = {
    {"_npi_full", Bind<Filled>, kExact},
    {"_npi_full_like", Bind<FilledLike>, kExact},
    {"_npi_arange", Bind<Arange>, kExact},
    {"_npi_linspace", Bind<SpaceEvenly>, kExact},
    {"_npi_logspace", Bind<SpaceGeometrically>, kRounded},
    {"_npi_eye", Bind<Eye<NumpyEyeAttrs>>, kExact},
    {"_npi_identity", Bind<Eye<IdentityAttrs>>, kExact},
    {"_npi_tri", Bind<Tri>, kExact},
    {"_npi_tril_indices", Bind<TriangleIndices>, kExact},
    {"_npi_diag_indices_from", Bind<DiagonalIndices>, kExact},
    {"_npi_indices", Bind<GridIndices>, kExact},
    {"_npi_hanning", Bind<Hanning>, kRounded},
    {"_npi_hamming", Bind<Hamming>, kRounded},
    {"_npi_blackman", Bind<Blackman>, kRounded},
};

}  // namespace

std::span<const Reference> NumpyCreationReferences() { return kNumpyCreation; }

}  // namespace onnxferry::mxnet
