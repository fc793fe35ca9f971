#include "frontend/mxnet/load.h"

#include <set>

#include "absl/strings/str_join.h"
#include "frontend/files/in_context.h"
#include "frontend/mxnet/locate.h"
#include "frontend/mxnet/node_facts.h"
#include "frontend/mxnet/outputs.h"
#include "frontend/mxnet/sidecars.h"
#include "frontend/mxnet/symbol.h"
#include "frontend/mxnet/training.h"
#include "frontend/mxnet/variables.h"

namespace onnxferry::mxnet {
namespace {

constexpr int64_t kLastVersion1 = 10901;
// Finding an input's rank, sizes and role takes a pass over the graph.
constexpr size_t kMaxInputs = 2000;

// The names of the parameters that the outputs need and that have no data.
std::vector<std::string> MissingWeights(const SourceGraph& graph) {
  std::vector<std::string> names;
  for (int id : graph.LiveNodes()) {
    const SourceNode& node = graph.nodes[id];
    if (node.kind == SourceNode::Kind::kParameter && !node.weight) names.push_back(node.name);
  }
  return names;
}

std::string FirstFew(std::span<const std::string> names) {
  const size_t shown = std::min<size_t>(names.size(), 3);
  return absl::StrCat(
      "\"", absl::StrJoin(names.first(shown), "\", \""), "\"",
      shown < names.size() ? absl::StrCat(" and ", names.size() - shown, " more") : "");
}

// Binds the weights, and rejects them if they are those of another model altogether.
void BindWeights(SourceModel& model, const Params& params, const std::string& params_name) {
  if (Fits(params, model.graph)) return BindVariables(model, &params);
  BindVariables(model, nullptr);
  const std::vector<std::string> needed = MissingWeights(model.graph);
  if (needed.empty()) return;
  std::vector<std::string> held;
  for (const auto& [name, array] : params) held.push_back(name);
  Reject(params_name, ": it holds ", held.empty() ? "no arrays" : FirstFew(held), ", but ",
         model.name, " needs ", FirstFew(needed), "; ",
         GluonWeightsAdvice(params).value_or("pass the weights that were saved with this graph"));
}

// An output may share its name with another, or with the input that it passes through.
void MakeOutputNamesUnique(SourceGraph& graph) {
  std::set<std::string> taken = {""};
  for (int id : graph.LiveInputs()) taken.insert(graph.nodes[id].name);
  std::map<std::string, int> repeats;
  for (SourceOutput& output : graph.outputs) {
    const std::string wanted = output.name;
    while (!taken.insert(output.name).second) {
      output.name = absl::StrCat(wanted, "_", ++repeats[wanted]);
    }
  }
}

}  // namespace

SourceModel Load(const std::filesystem::path& model, const LoadOptions& options) {
  Checkpoint checkpoint = Locate(model, options.params);
  SourceModel loaded{.framework = &TheFramework(),
                     .name = checkpoint.symbol.path.string(),
                     .graph = std::move(checkpoint.graph),
                     .files = {checkpoint.symbol.on_disk},
                     .notes = std::move(checkpoint.notes)};
  if (checkpoint.params) {
    loaded.files.push_back(checkpoint.params->on_disk);
    BindWeights(loaded, checkpoint.params->ReadParams(), checkpoint.params->path.string());
  } else {
    BindVariables(loaded, nullptr);
    Require(options.weights_optional || MissingWeights(loaded.graph).empty(), loaded.name,
            ": found no weights for this graph; put ", PrefixOf(checkpoint.symbol),
            "-0000.params beside it, or name the file with --params");
  }
  ReadSidecars(checkpoint, loaded);

  std::ranges::sort(loaded.files);
  loaded.files.erase(std::ranges::unique(loaded.files).begin(), loaded.files.end());
  return loaded;
}

SourceModel LoadFromMemory(std::string_view symbol_json, const std::optional<Bytes>& params,
                           bool weights_optional) {
  SourceModel loaded{.framework = &TheFramework(), .name = "the symbol"};
  loaded.graph = InContext(loaded.name, [&] { return ParseSymbol(symbol_json); });
  if (params) {
    const std::string name = "the params";
    BindWeights(loaded, InContext(name, [&] { return ParseParams(*params); }), name);
  } else {
    BindVariables(loaded, nullptr);
    Require(weights_optional || MissingWeights(loaded.graph).empty(), loaded.name,
            " has weights, and none were given");
  }
  return loaded;
}

void PrepareForInference(SourceModel& model) {
  Require(model.graph.LiveInputs().size() <= kMaxInputs, model.name,
          ": the graph is past the limit of ", kMaxInputs, " inputs");
  RemoveTraining(model);
  MakeOutputNamesUnique(model.graph);

  const auto has_weight = [](const SourceNode& node) { return node.weight.has_value(); };
  const std::vector<std::string> missing = MissingWeights(model.graph);
  if (missing.empty() || std::ranges::none_of(model.graph.nodes, has_weight)) return;
  Reject(model.name, ": the params file lacks ", FirstFew(missing),
         "; pass the weights that were saved with this graph, or stop before those layers with ",
         "--output");
}

SourceModel OneOperatorModel(std::string_view op, Attributes attributes, int input_count) {
  SourceModel model{.framework = &TheFramework(), .name = std::string(op)};
  SourceGraph& graph = model.graph;
  graph.attributes.insert(attributes.extract("mxnet_version"));
  graph.attributes.insert(attributes.extract("is_np_shape"));

  SourceNode node{.name = model.name, .op = model.name, .attributes = std::move(attributes)};
  Canonicalize(node);
  graph.attributes.emplace("mxnet_version", absl::StrCat(kLastVersion1));
  graph.attributes.emplace("is_np_shape", op.starts_with("_np") ? "True" : "False");
  for (int id = 0; id < input_count; ++id) {
    graph.nodes.push_back({.kind = SourceNode::Kind::kInput, .name = absl::StrCat("input", id)});
    node.inputs.push_back({id, 0});
  }
  for (int output = 0, count = VisibleOutputCount(node); output < count; ++output) {
    graph.outputs.push_back({OutputName(node, output), {input_count, output}});
  }
  graph.nodes.push_back(std::move(node));
  CutLabelEdges(graph);
  return model;
}

}  // namespace onnxferry::mxnet
