#include "frontend/mxnet/attrs/heads.h"

#include "runtime_check/kernels/activation.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;

Tensor SoftmaxOutput(const Tensor& x, const SoftmaxOutputAttrs& attrs) {
  if (attrs.multi_output) return kernels::Softmax(x, 1);
  if (attrs.preserve_shape) return kernels::Softmax(x, x.rank() - 1);
  const int64_t rows = x.size(0);
  return kernels::Softmax(x.Reshaped({rows, rows == 0 ? 0 : x.count() / rows}), 1)
      .Reshaped(x.shape());
}

Tensor LogisticOutput(const Tensor& x, const RegressionOutputAttrs& /*attrs*/) {
  return kernels::Sigmoid(x);
}

Tensor WarpCtc(const Tensor& x, const WarpCtcAttrs& /*attrs*/) {
  return kernels::Softmax(x, x.rank() - 1);
}

template <typename Attrs>
Tensor Forwarded(const Tensor& x, const Attrs& /*attrs*/) {
  return x;
}

Tensor SparsenessPenalty(const Tensor& x, const std::optional<Tensor>& /*moving_average*/,
                         const SparsenessPenaltyAttrs& /*attrs*/) {
  return x;
}

constexpr Reference kHeads[] = {
    {"SoftmaxOutput", Bind<SoftmaxOutput>, kSummed},
    {"LogisticRegressionOutput", Bind<LogisticOutput>, kRounded},
    {"LinearRegressionOutput", Bind<Forwarded<RegressionOutputAttrs>>, kExact},
    {"MAERegressionOutput", Bind<Forwarded<RegressionOutputAttrs>>, kExact},
    {"SVMOutput", Bind<Forwarded<SvmOutputAttrs>>, kExact},
    {"MakeLoss", Bind<Forwarded<MakeLossAttrs>>, kExact},
    {"IdentityAttachKLSparseReg", Bind<SparsenessPenalty>, kExact},
    {"WarpCTC", Bind<WarpCtc>, kSummed},
};

}  // namespace

std::span<const Reference> HeadsReferences() { return kHeads; }

}  // namespace onnxferry::mxnet
