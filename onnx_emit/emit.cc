// How a node enters the graph: typed, then folded, widened or reused where it can be.

#include <algorithm>

#include "onnx_emit/fingerprint.h"
#include "onnx_emit/folding.h"
#include "onnx_emit/graph.h"
#include "onnx_emit/ops.h"
#include "onnx_emit/schemas/runtime_gaps.h"
#include "onnx_emit/schemas/schemas.h"

namespace onnxferry {
namespace {

// From the narrowest to the widest.
constexpr DType kCarriers[] = {kUint8, kInt32, kInt64, kFloat32, kFloat64};

// These may give nothing at all, depending on the data.
bool MayGiveEmpty(const Node& node) {
  constexpr std::string_view kSelecting[] = {"Compress", "NonMaxSuppression", "NonZero", "Range",
                                             "Unique"};
  const Symbols& symbols = node.builder->graph().symbols;
  auto may_be_empty = [&](Value input) {
    return input.defined() && symbols.MayBeZero(input.count());
  };
  return std::ranges::count(kSelecting, node.op) > 0 ||
         std::ranges::any_of(node.inputs, may_be_empty);
}

// Runs the node in a type that holds every value of its own, and converts the results back.
Values Widen(Builder& builder, Node node, const MainType& main) {
  const DType dtype = node.inputs[main.inputs[0]].dtype();
  const DType* carrier = std::ranges::find_if(
      kCarriers, [&](DType wider) { return Holds(wider, dtype) && Runs(builder, node.op, wider); });
  if (carrier == std::end(kCarriers)) {
    Refuse("ONNX Runtime has no ", node.op, " for ", ToString(dtype),
           ", and no other type is exact",
           dtype == kFloat64 ? "; pass --dtype float32 to compute in single precision" : "");
  }
  for (int i : main.inputs) node.inputs[i] = Cast(node.inputs[i], *carrier);
  // The exponent has a type parameter of its own, with the same gaps.
  if (node.op == "Pow" && node.inputs[1].dtype() == dtype) {
    node.inputs[1] = Cast(node.inputs[1], *carrier);
  }
  std::vector<Sizes> shapes;
  for (const Node::Output& output : node.outputs) shapes.push_back(output.shape);
  Values results = EmitMany(node.op, node.inputs, shapes.size(), node.attributes, shapes);
  for (int i : main.outputs) results[i] = Cast(results[i], dtype);
  return results;
}

void RequireWithinLimits(const Node::Output& output) {
  Ints known;
  for (const Size& size : output.shape) {
    known.push_back(size.known() && size != kUnknownSize ? size.number() : 1);
  }
  NumElements(known);
}

Values AddNew(Builder& builder, Node node, const std::vector<Sizes>& shapes) {
  const MainType main = MainTypeOf(node, builder.opset());
  for (int i : main.inputs) RequireSameDType(node.inputs[main.inputs[0]], node.inputs[i]);
  InferOutputs(node, builder.opset(), shapes);
  std::ranges::for_each(node.outputs, RequireWithinLimits);

  if (!main.inputs.empty() && !Runs(builder, node.op, node.inputs[main.inputs[0]].dtype())) {
    if (node.op.starts_with(kMlDomain) && !builder.options().use_ml_domain) {
      Refuse(node.op, " is outside the ai.onnx domain");
    }
    // Our own evaluator has none of the runtime's gaps.
    const bool valid = SchemaAllows(node.op, builder.opset(), node.inputs[main.inputs[0]].dtype());
    std::optional<Values> folded = valid ? Fold(builder, node) : std::nullopt;
    return folded ? *folded : Widen(builder, std::move(node), main);
  }
  if (std::optional<Values> folded = Fold(builder, node)) return *folded;
  Node& added = builder.graph().Add(std::move(node));
  builder.graph().NameUnknownSizes(added, MayGiveEmpty(added));
  return OutputsOf(added);
}

}  // namespace

bool Runs(const Builder& builder, std::string_view op, DType dtype) {
  if (op.starts_with(kMlDomain) && !builder.options().use_ml_domain) return false;
  return SchemaAllows(op, builder.opset(), dtype) && !RuntimeLacks(op, dtype);
}

Values EmitMany(std::string_view op, const Values& inputs, int outputs, OnnxAttributes attributes,
                const std::vector<Sizes>& shapes) {
  Node node{.op = std::string(op), .inputs = inputs, .attributes = std::move(attributes)};
  node.outputs.resize(outputs);
  while (!node.inputs.empty() && !node.inputs.back().defined()) node.inputs.pop_back();
  Require(!node.inputs.empty(), node.op, " needs an input");
  Builder& builder = node.inputs.back().builder();

  if (IsRandom(node)) return AddNew(builder, std::move(node), shapes);

  Graph& graph = builder.graph();
  const std::string key = Fingerprint(node);
  for (const Scope* scope = graph.scope; scope; scope = scope->parent) {
    if (const auto found = scope->results.find(key); found != scope->results.end()) {
      return found->second;
    }
  }
  const Values results = AddNew(builder, std::move(node), shapes);
  return graph.scope->results[key] = results;
}

Value Emit(std::string_view op, const Values& inputs, OnnxAttributes attributes,
           std::optional<Sizes> shape) {
  std::vector<Sizes> shapes;
  if (shape) shapes.push_back(*std::move(shape));
  return EmitMany(op, inputs, 1, std::move(attributes), shapes)[0];
}

}  // namespace onnxferry
