#include "frontend/mxnet/attrs/heads.h"

#include "translators/mxnet/common/demands.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

// By default, all axes after the batch share one distribution.
Value SoftmaxOutput(Value x, const SoftmaxOutputAttrs& attrs) {
  RequireRankAtLeast(x, attrs.multi_output ? 2 : 1, "the data");
  RequireFloat(x, "the data");
  if (attrs.multi_output) return Softmax(x, 1);
  if (attrs.preserve_shape || x.rank() == 2) return Softmax(x, -1);
  return Reshape(Softmax(Reshape(x, {x.size(0), Product(x.sizes(1))}), 1), x.shape());
}

Value LogisticOutput(Value x, const RegressionOutputAttrs& /*attrs*/) {
  RequireFloat(x, "the data");
  return Sigmoid(x);
}

Value WarpCtc(Value x, const WarpCtcAttrs& /*attrs*/) {
  RequireFloat(x, "the data");
  return Softmax(x, -1);
}

template <typename Attrs>
Value Unchanged(Value x, const Attrs& /*attrs*/) {
  return x;
}

Value SparsenessPenalty(Value x, std::optional<Value> moving_average,
                        const SparsenessPenaltyAttrs& /*attrs*/) {
  if (moving_average) RequireShape(*moving_average, {x.size(1)}, "the moving average");
  return x;
}

constexpr Translator kHeads[] = {
    {"SoftmaxOutput", Bind<SoftmaxOutput>},
    {"LogisticRegressionOutput", Bind<LogisticOutput>},
    {"LinearRegressionOutput", Bind<Unchanged<RegressionOutputAttrs>>},
    {"MAERegressionOutput", Bind<Unchanged<RegressionOutputAttrs>>},
    {"SVMOutput", Bind<Unchanged<SvmOutputAttrs>>},
    {"MakeLoss", Bind<Unchanged<MakeLossAttrs>>},
    {"IdentityAttachKLSparseReg", Bind<SparsenessPenalty>},
    {"WarpCTC", Bind<WarpCtc>},
};

}  // namespace

std::span<const Translator> HeadsTranslators() { return kHeads; }

}  // namespace onnxferry::mxnet
