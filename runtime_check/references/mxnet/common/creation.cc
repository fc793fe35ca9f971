#include "runtime_check/references/mxnet/common/creation.h"

#include <algorithm>
#include <cmath>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"

namespace onnxferry::mxnet {

Tensor Progression(DType dtype, const Shape& shape, ProgressionAttrs attrs) {
  if (dtype == kFloat16) {  // MXNet's half type is not std::is_signed, so it goes the unsigned way.
    attrs.start = std::trunc(attrs.start);
    attrs.step = std::trunc(attrs.step);
  }
  Require(attrs.repeat > 0, "repeat must be positive");
  Tensor indices = kernels::Iota(NumElements(shape));
  for (int64_t& index : indices.mutable_values<int64_t>()) index /= attrs.repeat;
  const Tensor offsets = kernels::Multiply(indices.As(dtype), Tensor::Full(dtype, {}, attrs.step));
  return kernels::Add(Tensor::Full(dtype, {}, attrs.start), offsets).Reshaped(shape);
}

Tensor Linspace(const LinspaceAttrs& attrs) {
  const int64_t steps = attrs.num - attrs.endpoint;
  const double step = steps <= 0 ? 0 : (attrs.stop - attrs.start) / steps;
  Tensor points = kernels::Iota(attrs.num).As(kFloat64);
  for (double& point : points.mutable_values<double>()) point = attrs.start + step * point;
  return points.As(attrs.dtype);
}

Tensor OnesOnDiagonal(const EyeAttrs& attrs) {
  Tensor eye = Tensor::Zeros(kBool, {attrs.rows, attrs.columns});
  const int64_t k = std::clamp(attrs.k, -attrs.rows, attrs.columns);
  for (int64_t row = std::max<int64_t>(-k, 0); row < std::min(attrs.rows, attrs.columns - k);
       ++row) {
    eye.mutable_values<bool>()[row * attrs.columns + row + k] = true;
  }
  return eye.As(attrs.dtype);
}

Tensor LowerTriangle(int64_t rows, int64_t columns, int64_t k) {
  Tensor mask = Tensor::Uninitialized(kBool, {rows, columns});
  const std::span<bool> cells = mask.mutable_values<bool>();
  for (int64_t i = 0; i < mask.count(); ++i) cells[i] = i % columns - i / columns <= k;
  return mask;
}

}  // namespace onnxferry::mxnet
