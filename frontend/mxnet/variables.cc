#include "frontend/mxnet/variables.h"

#include <set>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "frontend/mxnet/node_facts.h"

namespace onnxferry::mxnet {
namespace {

// Gluon calls its inputs data, or data0, data1 and so on.
bool IsNamedData(std::string_view name) {
  return name.starts_with("data") && name.find_first_not_of("0123456789", 4) == std::string::npos;
}

bool NameHasWord(const std::string& name, std::initializer_list<std::string_view> wanted) {
  const std::vector<std::string> words =
      absl::StrSplit(absl::AsciiStrToLower(name), absl::ByAnyChar("_./:0123456789"));
  return std::ranges::any_of(words, [&](const std::string& word) { return IsAnyOf(word, wanted); });
}

bool IsLearned(const SourceNode& variable, bool in_parameter_slot, bool has_params_file) {
  if (IsNamedData(variable.name)) return false;
  // A recurrent state may have an initializer, and still be the caller's to supply.
  const bool has_training_hints =
      variable.attributes.contains("__init__") || variable.attributes.contains("__lr_mult__");
  if (has_training_hints && !NameHasWord(variable.name, {"state"})) return true;
  const bool named_so = NameHasWord(variable.name, {"weight", "weights", "bias", "biases", "gamma",
                                                    "beta", "moving", "running", "parameters"});
  // A params file that lacks the variable is evidence of an input, which one sign does not
  // outweigh.
  return has_params_file ? named_so && in_parameter_slot : named_so || in_parameter_slot;
}

// MXNet binds arrays by name, so variables that share a name are one.
void MergeNamesakes(SourceGraph& graph) {
  std::unordered_map<std::string_view, int> first_named;
  const auto redirect = [&](Edge& edge) {
    const SourceNode& producer = graph.nodes[edge.node];
    if (!producer.is_operator()) edge.node = first_named.at(producer.name);
  };
  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    SourceNode& node = graph.nodes[id];
    if (!node.is_operator()) first_named.emplace(node.name, id);
    std::ranges::for_each(node.inputs, redirect);
  }
  for (SourceOutput& output : graph.outputs) redirect(output.edge);
}

std::vector<bool> NodesInParameterSlots(const SourceGraph& graph) {
  std::vector<bool> in_slot(graph.nodes.size());
  for (const SourceNode& node : graph.nodes) {
    for (int slot = 0; slot < std::ssize(node.inputs); ++slot) {
      if (IsParameterSlot(node, slot)) in_slot[node.inputs[slot].node] = true;
    }
  }
  return in_slot;
}

// What to put before the arrays' names to get the variables' names, if anything makes them fit.
// That is nothing, or the name of the block, which Gluon's old `save_params` strips.
std::optional<std::string> NamePrefix(const Params& params, const SourceGraph& graph) {
  std::set<std::string_view> variables;
  for (const SourceNode& node : graph.nodes) {
    if (node.is_operator()) continue;
    if (params.contains(node.name)) return "";
    variables.insert(node.name);
  }
  if (params.empty()) return std::nullopt;

  const std::string& first = params.begin()->first;
  std::vector<std::string> prefixes;
  for (std::string_view variable : variables) {
    if (!variable.ends_with(first)) continue;
    const std::string prefix(variable.substr(0, variable.size() - first.size()));
    const auto is_variable = [&](const auto& array) {
      return variables.contains(prefix + array.first);
    };
    if (std::ranges::all_of(params, is_variable)) prefixes.push_back(prefix);
  }
  return prefixes.size() == 1 ? std::optional(prefixes[0]) : std::nullopt;
}

// A layer's input and weights have one type in MXNet, so a half-precision model takes halves.
void InferInputTypes(SourceGraph& graph) {
  for (const SourceNode& layer : graph.nodes) {
    if (layer.inputs.size() < 2 ||
        (!ConvolutionWeightSlot(layer) && layer.op != "FullyConnected")) {
      continue;
    }
    SourceNode& data = graph.nodes[layer.inputs[0].node];
    if (data.kind == SourceNode::Kind::kInput && !data.dtype) {
      data.dtype = graph.nodes[layer.inputs[1].node].dtype;
    }
  }
}

// Broadcasting would let an input of too low a rank through, as an image against its channels'
// mean.
void SuggestInputRanks(SourceGraph& graph) {
  for (const SourceNode& layer : graph.nodes) {
    const bool broadcasts =
        IsAnyOf(layer.op, {"broadcast_add", "broadcast_sub", "broadcast_mul", "broadcast_div",
                           "_npi_add", "_npi_subtract", "_npi_multiply", "_npi_true_divide"});
    for (size_t slot = 0; broadcasts && layer.inputs.size() == 2 && slot < 2; ++slot) {
      SourceNode& data = graph.nodes[layer.inputs[slot].node];
      const std::optional<Dims>& of_weight = graph.nodes[layer.inputs[1 - slot].node].dims;
      if (data.kind == SourceNode::Kind::kInput && !data.suggested_dims && of_weight &&
          of_weight->size() > 1) {
        data.suggested_dims = Dims(of_weight->size());
      }
    }
  }
}

}  // namespace

bool Fits(const Params& params, const SourceGraph& graph) {
  return NamePrefix(params, graph).has_value();
}

void BindVariables(SourceModel& model, const Params* params) {
  SourceGraph& graph = model.graph;
  MergeNamesakes(graph);
  const std::vector<bool> in_parameter_slot = NodesInParameterSlots(graph);
  const std::string prefix = params ? NamePrefix(*params, graph).value_or("") : "";
  const auto array_of = [&](const SourceNode& variable) -> const LazyTensor* {
    if (!params || !variable.name.starts_with(prefix)) return nullptr;
    const auto found = params->find(variable.name.substr(prefix.size()));
    return found == params->end() ? nullptr : &found->second;
  };

  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    SourceNode& variable = graph.nodes[id];
    if (variable.is_operator()) continue;
    const LazyTensor* array = array_of(variable);
    if (array && IsNamedData(variable.name)) {
      // Scripts that save all of an executor's arrays save the last batch too.
      variable.suggested_dims = array->type().dims;
      variable.dtype = array->dtype();
      model.notes.push_back(absl::StrCat("\"", variable.name, "\" is an input, although the",
                                         " params file holds an array of that name."));
    } else if (array) {
      variable.kind = SourceNode::Kind::kParameter;
      variable.weight = *array;
      variable.dtype = array->dtype();
      variable.dims = array->type().dims;
      variable.suggested_dims.reset();
    } else if (IsLearned(variable, in_parameter_slot[id], params != nullptr)) {
      variable.kind = SourceNode::Kind::kParameter;
      variable.dims = std::exchange(variable.suggested_dims, std::nullopt);
    } else if (params && IsLearned(variable, in_parameter_slot[id], false)) {
      model.notes.push_back(absl::StrCat("\"", variable.name, "\" looks like a weight, but the",
                                         " params file has none of that name, so it is an input."));
    }
  }
  InferInputTypes(graph);
  SuggestInputRanks(graph);
}

}  // namespace onnxferry::mxnet
