#include "runtime_check/onnx/evaluator.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_join.h"
#include "core/limits.h"
#include "runtime_check/onnx/graph_runner.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry {
namespace {

// A later opset may change the meaning of any operator.
constexpr int kNewestOpset = 29;

const std::map<std::string_view, const OnnxOp*>& Operators() {
  static const auto kOperators = [] {
    std::map<std::string_view, const OnnxOp*> operators;
    for (const Family<OnnxOp>& family : OnnxOpFamilies()) {
      for (const OnnxOp& op : family.rows) operators.emplace(op.name(), &op);
    }
    return operators;
  }();
  return kOperators;
}

std::string FullName(const OnnxNode& node) {
  return node.domain.empty() ? node.op : node.domain + "." + node.op;
}

[[noreturn]] void RefuseOperators(const std::set<std::string>& names) {
  Refuse("the evaluator has no operator ", absl::StrJoin(names, ", "));
}

void CollectMissingOperators(const OnnxGraph& graph, std::set<std::string>& missing) {
  for (const OnnxNode& node : graph.nodes) {
    if (!Operators().contains(FullName(node))) missing.insert(FullName(node));
    for (const auto& [key, value] : node.attributes) {
      if (const auto* subgraph = std::get_if<std::shared_ptr<const OnnxGraph>>(&value)) {
        CollectMissingOperators(**subgraph, missing);
      }
    }
  }
}

// An empty tensor takes no memory, so nothing else bounds the work along its other axes.
void RequireModestIfEmpty(const Tensor& x) {
  constexpr int64_t kMostPlaces = 1 << 26;
  if (x.count() > 0) return;
  Shape others = x.shape();
  std::erase(others, 0);
  if (NumElements(others) <= kMostPlaces) return;
  Reject("the other sizes of the empty ", ToString(x.type()), " are past the limit of ",
         kMostPlaces, " elements");
}

Tensors RunOperator(const OpCall& call) {
  const auto found = Operators().find(FullName(call.node));
  if (found == Operators().end()) RefuseOperators({FullName(call.node)});
  if (call.opset() > kNewestOpset) Refuse("opsets after ", kNewestOpset, " are not supported");
  if (call.Flag("broadcast") && call.node.Find<int64_t>("axis")) {
    Refuse("broadcasting from an axis, as before opset 7, is not supported");
  }
  std::ranges::for_each(call.inputs, RequireModestIfEmpty);
  Tensors results = found->second->Run(call);
  results.resize(call.output_count());
  for (size_t i = 0; i < results.size(); ++i) {
    if (!results[i].defined() && !call.node.outputs[i].empty()) Reject("there is no output ", i);
  }
  return results;
}

bool Fits(const Tensor& tensor, const OnnxValueInfo& declared) {
  auto fits = [](int64_t size, const Dim& dim) { return !dim.known() || dim.size == size; };
  return tensor.dtype() == declared.type.dtype &&
         (!declared.has_shape || std::ranges::equal(tensor.shape(), declared.type.dims, fits));
}

const Tensor& FeedFor(const OnnxValueInfo& input, const NamedTensors& feeds) {
  const auto feed = std::ranges::find(feeds, input.name, &NamedTensor::name);
  const std::string type = input.has_shape ? ToString(input.type) : ToString(input.type.dtype);
  Require(feed != feeds.end(), "no value was given for input \"", input.name, "\" (", type, ")");
  Require(Fits(feed->tensor, input), "input \"", input.name, "\" must be ", type, ", but is ",
          ToString(feed->tensor.type()));
  return feed->tensor;
}

}  // namespace

Tensors EvaluateNode(const OnnxNode& node, std::span<const Tensor> inputs, Opsets opsets,
                     const OuterValues& outer) {
  try {
    return RunOperator({node, inputs, opsets, outer});
  } catch (...) {
    const std::string& name =
        node.name.empty() && !node.outputs.empty() ? node.outputs[0] : node.name;
    RethrowWithin(name.empty() ? "ONNX " + node.op
                               : absl::StrCat("ONNX node \"", name, "\" (", node.op, ")"));
  }
}

NamedTensors Evaluate(const OnnxModel& model, const NamedTensors& feeds) {
  std::set<std::string> missing;
  CollectMissingOperators(model.graph, missing);
  if (!missing.empty()) RefuseOperators(missing);

  Tensors inputs;
  for (const OnnxValueInfo& input : model.graph.inputs) inputs.push_back(FeedFor(input, feeds));
  const Tensors results = GraphRunner(model.graph).Run(std::move(inputs), model.opsets, nullptr);
  NamedTensors outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    outputs.push_back({model.graph.outputs[i].name, results[i]});
  }
  return outputs;
}

Strings NamesReadBy(const OnnxNode& node) {
  Strings names = node.inputs;
  std::erase(names, "");
  std::ranges::move(CapturesOf(node), std::back_inserter(names));
  return names;
}

Strings EvaluatedOperators() {
  Strings names;
  for (const auto& [name, op] : Operators()) names.emplace_back(name);
  return names;
}

}  // namespace onnxferry
