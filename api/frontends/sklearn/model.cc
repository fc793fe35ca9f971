#include <span>

#include "api/internal/frontend.h"
#include "frontend/sklearn/framework.h"

namespace onnxferry::sklearn {
namespace {

// Those that have a reference in C++. Any other is compared with the live estimator, in Python.
Strings OperatorNames() { return {"binarize"}; }

SourceModel OneOperator(const std::string& op, const Attributes& attributes, int input_count) {
  SourceModel model{.framework = &TheFramework(), .name = op};
  SourceNode node{.name = op, .op = op, .attributes = attributes};
  for (int i = 0; i < input_count; ++i) {
    model.graph.nodes.push_back(
        {.kind = SourceNode::Kind::kInput, .name = absl::StrCat("input", i)});
    node.inputs.push_back({i});
  }
  model.graph.nodes.push_back(std::move(node));
  model.graph.outputs = {{"output", {input_count}}};
  return model;
}

constexpr Frontend kFrontend[] = {{
    .framework = TheFramework,
    .operator_names = OperatorNames,
    .one_operator = OneOperator,
}};

}  // namespace

std::span<const Frontend> ModelFrontend() { return kFrontend; }

}  // namespace onnxferry::sklearn
