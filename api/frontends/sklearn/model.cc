#include <span>

#include "absl/strings/str_split.h"
#include "api/internal/frontend.h"
#include "frontend/sklearn/framework.h"

namespace onnxferry {

// The text of estimators.tsv: the classes of scikit-learn 1.9 that can work on new data, and how
// skl2onnx 1.20 did on each with default settings, in ONNX Runtime 1.26.
std::string_view SklearnEstimatorTable();

namespace sklearn {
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

std::vector<CoverageRow> CatalogueRows() {
  const Strings lines =
      absl::StrSplit(std::string(SklearnEstimatorTable()), '\n', absl::SkipEmpty());
  std::vector<CoverageRow> rows;
  for (const std::string& line : std::span(lines).subspan(1)) {
    const Strings cells = absl::StrSplit(line, '\t');
    rows.push_back({.op = cells[0],
                    .family = cells[1],
                    .in_usual_exporter = cells[2] != "none",
                    .usual_exporter_result = "skl2onnx: " + cells[2],
                    .notes = cells[3]});
  }
  return rows;
}

constexpr Frontend kFrontend[] = {{
    .framework = TheFramework,
    .operator_names = OperatorNames,
    .one_operator = OneOperator,
    .catalogue = CatalogueRows,
}};

}  // namespace

std::span<const Frontend> ModelFrontend() { return kFrontend; }

}  // namespace sklearn
}  // namespace onnxferry
