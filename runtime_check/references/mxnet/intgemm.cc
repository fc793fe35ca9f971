// The operators of the intgemm library.

#include "frontend/mxnet/attrs/convolution.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/quantized.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensor MaxAbsolute(const Tensor& x) { return Tensor::Full(kFloat32, {1}, MinMax::Of(x).MaxAbs()); }

float Multiplier(const Tensor& max_abs) { return 127.0 / max_abs.Item<double>(); }

Tensor PrepareData(const Tensor& x, const Tensor& max_abs) {
  return kernels::Maximum(Reorder(x, Multiplier(max_abs), kInt8), Tensor::Scalar<int8_t>(-127));
}

// Only other intgemm operators may read the result, so any layout will do.
Tensor PrepareWeight(const Tensor& weight, const std::optional<Tensor>& max_abs,
                     const IntgemmWeightAttrs&) {
  return max_abs ? PrepareData(weight, *max_abs) : weight;
}

Tensor TakeWeight(const Tensor& weight, const Tensor& rows) {
  return kernels::Gather(weight, rows, 0);
}

Tensor IntgemmDense(Tensor x, const Tensor& weight, std::span<const Tensor> rest,
                    const FullyConnectedAttrs& dense, const IntgemmOutputAttrs& attrs) {
  const bool floats = attrs.out_type == kFloat32;
  Require(std::ssize(rest) == floats + !dense.no_bias, "the scaling or the bias is missing");
  float multiplier = floats ? rest[0].Item<float>() : 0;
  if (x.dtype() == kFloat32) {
    const Tensor max_abs = MaxAbsolute(x);
    multiplier /= Multiplier(max_abs);
    x = PrepareData(x, max_abs);
  }
  Tensor y = kernels::Linear(dense.flatten ? x.Reshaped({x.size(0), weight.size(1)}) : x, weight);
  if (floats) y = Times(y, multiplier);
  return dense.no_bias ? y : kernels::Add(y, rest.back().Reshaped({dense.num_hidden}));
}

constexpr Reference kIntgemm[] = {
    {"_contrib_intgemm_fully_connected", Bind<IntgemmDense>, kSummed},
    {"_contrib_intgemm_maxabsolute", Bind<MaxAbsolute>, kExact},
    {"_contrib_intgemm_prepare_data", Bind<PrepareData>, kQuantized},
    {"_contrib_intgemm_prepare_weight", Bind<PrepareWeight>, kQuantized},
    {"_contrib_intgemm_take_weight", Bind<TakeWeight>, kExact},
};

}  // namespace

std::span<const Reference> IntgemmReferences() { return kIntgemm; }

}  // namespace onnxferry::mxnet
