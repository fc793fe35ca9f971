#include <span>
#include <string_view>

#include "api/internal/frontend.h"
#include "frontend/mxnet/catalogue.h"
#include "frontend/mxnet/load.h"
#include "frontend/mxnet/node_facts.h"
#include "runtime_check/references/mxnet/common/traits.h"

namespace onnxferry::mxnet {
namespace {

SourceModel LoadRequested(const LoadRequest& request) {
  if (const SavedModel* saved = request.in_memory) {
    return LoadFromMemory(saved->graph.view, saved->weights, request.weights_optional);
  }
  return Load(request.model,
              {.params = request.params, .weights_optional = request.weights_optional});
}

// A Custom operator may be named like one of MXNet's own, so it gets a name that none of those has.
bool RenameCustomNodes(SourceGraph& graph, const std::string& op_type, const std::string& op) {
  bool found = false;
  for (SourceNode& node : graph.nodes) {
    if (node.op == "Custom" && AttributeOr<std::string>(node, "op_type", "") == op_type) {
      node.op = op;
      node.attributes.erase("op_type");
      found = true;
    }
    for (SourceGraph& body : node.subgraphs) found |= RenameCustomNodes(body, op_type, op);
  }
  return found;
}

std::string Claim(SourceGraph& graph, const std::string& name) {
  const std::string custom = "Custom " + name;
  return RenameCustomNodes(graph, name, custom) ? custom : name;
}

void Prepare(SourceModel& model) {
  PrepareForInference(model);
  AddCheckTraits(model.graph);
}

std::string Stem(const SourceModel& model) {
  std::string stem = std::filesystem::path(model.name).filename();
  for (std::string_view suffix : {".json", "symbol", "-", "_", "."}) {
    if (stem.ends_with(suffix)) stem.resize(stem.size() - suffix.size());
  }
  return stem.empty() ? "model" : stem;
}

Strings OperatorNames() {
  Strings names;
  for (const CatalogueRow& row : Catalogue()) {
    names.push_back(row.name);
    names.insert(names.end(), row.aliases.begin(), row.aliases.end());
  }
  return names;
}

SourceModel OneOperator(const std::string& op, const Attributes& attributes, int input_count) {
  return OneOperatorModel(op, attributes, input_count);
}

std::vector<CoverageRow> CatalogueRows() {
  std::vector<CoverageRow> rows;
  for (const CatalogueRow& row : Catalogue()) {
    rows.push_back({.op = row.name,
                    .family = row.family,
                    .for_inference = row.scope == "inference",
                    .random = row.family == "random",
                    .in_usual_exporter = row.in_mxnet_exporter,
                    .notes = WhyLeftOut(row)});
  }
  return rows;
}

constexpr Frontend kFrontend[] = {{
    .framework = TheFramework,
    .load = LoadRequested,
    .claim = Claim,
    .prepare = Prepare,
    .stem = Stem,
    .operator_names = OperatorNames,
    .one_operator = OneOperator,
    .catalogue = CatalogueRows,
}};

}  // namespace

std::span<const Frontend> ModelFrontend() { return kFrontend; }

}  // namespace onnxferry::mxnet
