#include "runtime_check/kernels/pooling.h"

#include <cmath>

#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/layout.h"
#include "runtime_check/onnx/op.h"
#include "runtime_check/onnx/window_attributes.h"

namespace onnxferry::ops {
namespace {

using kernels::Divisor;
using kernels::Window;

Window LocalWindow(const OpCall& call) {
  return ReadWindow(call, call.input(0).shape(), call.node.Get<Ints>("kernel_shape"));
}

Window GlobalWindow(const OpCall& call) { return kernels::GlobalWindow(call.input(0).shape()); }

// ONNX counts through the whole input, and on request through each plane in column-major order.
Tensor IndicesOfMaxima(const Tensor& x, const Window& window, bool column_major) {
  Tensor indices = kernels::ArgMaxPool(x, window);
  const Ints strides = kernels::StridesOf(x.shape());
  const int64_t output_area = kernels::StridesOf(indices.shape())[1];
  const std::span<int64_t> all = indices.mutable_values<int64_t>();
  for (int64_t i = 0; i < indices.count(); ++i) {
    if (all[i] < 0) continue;
    int64_t offset = column_major ? 0 : all[i];
    for (int64_t axis = x.rank() - 1; column_major && axis >= 2; --axis) {
      offset = offset * x.size(axis) + all[i] / strides[axis] % x.size(axis);
    }
    all[i] = i / output_area * strides[1] + offset;
  }
  return indices;
}

Tensors MaxPool(const OpCall& call) {
  const Tensor& x = call.input(0);
  const Window window = LocalWindow(call);
  if (call.output_count() == 1) return {kernels::MaxPool(x, window)};
  return {kernels::MaxPool(x, window), IndicesOfMaxima(x, window, call.Flag("storage_order"))};
}

Tensor GlobalMaxPool(const OpCall& call) {
  return kernels::MaxPool(call.input(0), GlobalWindow(call));
}

template <Window (*kWindow)(const OpCall&)>
Tensor AveragePool(const OpCall& call) {
  const Divisor divisor = call.Flag("count_include_pad") ? Divisor::kPaddedImage : Divisor::kImage;
  return kernels::AveragePool(call.input(0), kWindow(call), divisor);
}

template <Window (*kWindow)(const OpCall&)>
Tensor LpPool(const OpCall& call) {
  const Tensor& x = call.input(0);
  const auto p = static_cast<double>(call.Int("p", 2));
  const Tensor powers =
      kernels::MapIn<double>(x.As(kFloat64), [p](double v) { return std::pow(std::abs(v), p); });
  const Tensor sums = kernels::SumPool(powers, kWindow(call));
  return kernels::MapIn<double>(sums, [p](double v) { return std::pow(v, 1 / p); }).As(x.dtype());
}

constexpr OnnxOp kOps[] = {
    {"AveragePool", AveragePool<LocalWindow>}, {"GlobalAveragePool", AveragePool<GlobalWindow>},
    {"GlobalLpPool", LpPool<GlobalWindow>},    {"GlobalMaxPool", GlobalMaxPool},
    {"LpPool", LpPool<LocalWindow>},           {"MaxPool", MaxPool},
};

}  // namespace

std::span<const OnnxOp> PoolingOps() { return kOps; }

}  // namespace onnxferry::ops
