// The operators of the intgemm library. It lays out a prepared weight to suit the processor, so
// only a weight that is prepared and used within the graph has a meaning. We keep it in rows.

#include <algorithm>

#include "frontend/mxnet/node_facts.h"
#include "translators/mxnet/common/demands.h"
#include "translators/mxnet/common/quantized.h"
#include "translators/mxnet/common/window.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

constexpr std::string_view kPrepare = "_contrib_intgemm_prepare_weight";
constexpr std::string_view kTake = "_contrib_intgemm_take_weight";
constexpr std::string_view kMultiply = "_contrib_intgemm_fully_connected";

// Refuses a graph that stores a prepared weight, or looks into one.
void RequireWeightsStayHidden(const TranslatorCall& call) {
  const SourceGraph& graph = call.graph;
  const auto is_prepared = [&](Edge edge) {
    return IsAnyOf(graph.nodes[edge.node].op, {kPrepare, kTake});
  };
  bool exposed = std::ranges::any_of(graph.outputs, is_prepared, &SourceOutput::edge);
  for (int id : graph.LiveNodes()) {
    const SourceNode& node = graph.nodes[id];
    for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
      const bool expects = (node.op == kTake && slot == 0) || (node.op == kMultiply && slot == 1);
      exposed |= expects != is_prepared(node.inputs[slot]);
    }
  }
  if (exposed) {
    Refuse("the layout of a prepared weight depends on the processor; save plain weights, ",
           "and pass them through intgemm_prepare_weight in the graph");
  }
}

template <auto Function>
Values OnPreparedWeights(const TranslatorCall& call) {
  RequireWeightsStayHidden(call);
  return Bind<Function>(call);
}

Value LargestMagnitude(Value x) {
  RequireDType(x, kFloat32, "the data");
  return RealRange::Measured(Abs(x)).max;
}

Value ScaleFor(Value largest) {
  RequireShape(largest, {1}, "the largest magnitude");
  return Cast(127 / Cast(Reshape(largest, {}), kFloat64), kFloat32);
}

Value PrepareData(Value x, Value largest) {
  RequireDType(x, kFloat32, "the data");
  return Maximum(RoundTo(x * ScaleFor(largest), kInt8), -127);
}

Value PrepareWeight(Value weight, std::optional<Value> largest, const IntgemmWeightAttrs& attrs) {
  Require(largest.has_value() != attrs.already_quantized,
          "it takes a largest magnitude unless already_quantized is set");
  if (largest) return PrepareData(weight, *largest);
  RequireDType(weight, kInt8, "the weight");
  return weight;
}

Value TakeRows(Value weight, Value rows) {
  RequireRank(rows, 1, "the indices");
  RequireDType(rows, kInt32, "the indices");
  return Gather(weight, Cast(rows, kInt64));
}

Value Multiply(Value x, Value weight, std::span<const Value> rest, const FullyConnectedAttrs& dense,
               const IntgemmOutputAttrs& attrs) {
  const bool scales = attrs.out_type == kFloat32;
  Require(std::ssize(rest) == scales + !dense.no_bias, "expected ", 2 + scales + !dense.no_bias,
          " inputs, but found ", 2 + rest.size());
  Value step;
  if (scales) {
    RequireShape(rest[0], {1}, "the scaling");
    step = rest[0];
  }
  if (x.dtype() != kInt8) {
    const Value largest = LargestMagnitude(x);
    if (scales) step = step / ScaleFor(largest);
    x = PrepareData(x, largest);
  }
  Value y = MatMulInteger(DenseFeatures(x, weight, dense), Transpose(weight, {1, 0}));
  if (scales) y = Cast(y, kFloat32) * step;
  return dense.no_bias ? y : y + CheckedBias(rest.back(), false, dense.num_hidden);
}

constexpr Translator kIntgemm[] = {
    {kMultiply, OnPreparedWeights<Multiply>},
    {"_contrib_intgemm_maxabsolute", Bind<LargestMagnitude>},
    {"_contrib_intgemm_prepare_data", Bind<PrepareData>},
    {kPrepare, OnPreparedWeights<PrepareWeight>},
    {kTake, OnPreparedWeights<TakeRows>},
};

}  // namespace

std::span<const Translator> IntgemmTranslators() { return kIntgemm; }

}  // namespace onnxferry::mxnet
