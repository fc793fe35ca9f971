#include "api/internal/adapters.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "api/internal/inputs.h"
#include "frontend/boundary.h"
#include "frontend/nearest_names.h"

namespace onnxferry {
namespace {

using Kind = SourceNode::Kind;
using Statistics = std::map<std::string, std::vector<double>>;

Statistics Named(const Statistics& given, const Strings& inputs, const std::string& option) {
  Statistics named;
  for (const auto& [name, numbers] : given) {
    const auto usable = [&](float x) { return std::isfinite(x) && (x != 0 || option != "--std"); };
    Require(!numbers.empty() && std::ranges::all_of(numbers, usable), option,
            " takes finite numbers", option == "--std" ? " other than 0" : "");
    named[InputNamed(name, inputs, option)] = numbers;
  }
  return named;
}

// Shaped to broadcast along the channels of an input as the model takes it.
Tensor AlongChannels(const Tensor& numbers, const Dims& dims, bool transposed,
                     const std::string& name) {
  if (numbers.count() == 1) return numbers.Reshaped({});
  const auto fits = [&](const Dim& dim) { return dim.size == numbers.count(); };
  Require(dims.size() >= 2 && (fits(dims[1]) || fits(dims.back())), "input \"", name, "\" is ",
          ToString(dims), " to the model, which does not show the ", numbers.count(),
          " channels that --mean or --std has; give its shape with --input");
  Require(transposed || dims.size() == 2 || !fits(dims[1]) || !fits(dims.back()), "input \"", name,
          "\" is ", ToString(dims), ", so its channels could be on axis 1 or on the last; ",
          "give the other a name, such as W, with --input");
  Shape shape(fits(dims[1]) ? dims.size() - 1 : 1, 1);
  shape.front() = numbers.count();
  return numbers.Reshaped(shape);
}

void ShapeStatistics(SourceGraph& graph, const Translated& translated) {
  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    SourceNode& node = graph.nodes[id];
    const std::optional<TensorType> type = translated.TypeOf({id, 0});
    if (node.op != kAdaptOp || !type) continue;
    for (auto& [name, attribute] : node.attributes) {
      if (auto* numbers = std::get_if<Tensor>(&attribute)) {
        *numbers = AlongChannels(*numbers, type->dims, node.attributes.contains("channels_last"),
                                 graph.nodes[node.inputs[0].node].name);
      }
    }
  }
}

// The operator that gives a constant input, with each symbolic size taken from another input.
SourceNode Filling(const OnnxValueInfo& constant, const Tensor& value,
                   const std::map<int, Dims>& others) {
  SourceNode node{.name = constant.name, .op = kFillOp};
  std::string sizes, axes;
  const Dims dims = value.rank() == 0 ? constant.type.dims : value.type().dims;
  for (const Dim& dim : dims) {
    absl::StrAppend(&sizes, dim.size, ",");
    if (dim.known()) continue;
    const auto has_it = [&](const auto& other) {
      return std::ranges::count(other.second, dim) > 0;
    };
    const auto other = std::ranges::find_if(others, has_it);
    Require(!dim.symbol.empty() && other != others.end(), "the constant \"", constant.name,
            "\" is ", ToString(dims),
            ", which the other inputs do not decide; give its shape with "
            "--input ",
            constant.name, "=SHAPE");
    node.inputs.push_back({other->first});
    absl::StrAppend(&axes, std::ranges::find(other->second, dim) - other->second.begin(), ",");
  }
  node.attributes = {{"value", ConvertedFor(constant.name, value, constant.type.dtype)},
                     {"sizes", "(" + sizes + ")"},
                     {"axes", "(" + axes + ")"}};
  return node;
}

// The `required` casts of integer inputs, and the `possible` ones that the model needs. An input
// that stays an integer may keep another from being cast, so this goes on until none drops out.
std::map<int, DType> NeededCasts(const SourceModel& model, const std::map<int, DType>& required,
                                 std::map<int, DType> possible) {
  while (!possible.empty()) {
    SourceGraph graph = model.graph;
    for (const auto& [id, dtype] : required) graph.nodes[id].dtype = dtype;
    for (const auto& [id, dtype] : possible) graph.nodes[id].dtype = dtype;
    const auto needless = [&](const auto& cast) {
      return !model.framework->NeedsFloats(graph, cast.first);
    };
    if (std::erase_if(possible, needless) == 0) break;
  }
  possible.insert(required.begin(), required.end());
  return possible;
}

}  // namespace

Adapters::Adapters(const Boundary& boundary, SourceModel& model,
                   const std::vector<InputSpec>& specs) {
  SourceGraph& graph = model.graph;
  for (const auto& [name, value] : boundary.constants) {
    Require(value.dtype() != kString, "the constant \"", name, "\" must hold numbers");
    boundary_.constants[InputNamed(name, InputNames(graph), "--constant")] = value;
  }
  for (const InputSpec& spec : specs) {
    if (IsConstant(spec.name)) ApplyInputSpec(graph, spec);
  }
  for (int id : graph.LiveInputs()) {
    SourceNode& input = graph.nodes[id];
    if (!IsConstant(input.name)) continue;
    constants_.push_back(id);
    const Tensor& value = boundary_.constants.at(input.name);
    if (value.rank() > 0) input.dims = value.type().dims;
    input.kind = Kind::kParameter;
    model.notes.push_back(absl::StrCat("Input \"", input.name, "\" is a constant, as asked."));
  }

  const Strings inputs = InputNames(graph);
  boundary_.renames = boundary.renames;
  boundary_.mean = Named(boundary.mean, inputs, "--mean");
  boundary_.std = Named(boundary.std, inputs, "--std");
  for (const std::string& name : boundary.channels_last) {
    boundary_.channels_last.insert(InputNamed(name, inputs, "--layout"));
  }
  for (int id : graph.LiveInputs()) {
    std::optional<Dims>& dims = graph.nodes[id].suggested_dims;
    if (boundary_.channels_last.contains(graph.nodes[id].name) && dims && dims->size() >= 3) {
      std::rotate(dims->begin() + 1, dims->begin() + 2, dims->end());
    }
  }
  Rename(graph);
}

void Adapters::Rename(SourceGraph& graph) {
  Strings names = InputNames(graph);
  for (const SourceOutput& output : graph.outputs) names.push_back(output.name);
  for (const auto& [from, to] : boundary_.renames) {
    Require(std::ranges::count(names, from) > 0, "there is no input or output \"", from,
            "\" to rename", DidYouMean(from, names));
    const auto ends_as = [&, &to = to](const std::string& name) { return NameInFile(name) == to; };
    Require(!to.empty(), "the new name of \"", from, "\" is empty");
    Require(std::ranges::count_if(names, ends_as) == 1 && !IsConstant(to), "the name \"", to,
            "\" would stand for two inputs or outputs");
  }
  for (int id : graph.LiveInputs()) {
    SourceNode& input = graph.nodes[id];
    originals_[NameInFile(input.name)] = {input.name, input.dtype.value_or(kFloat32)};
    input.name = NameInFile(input.name);
  }
  for (SourceOutput& output : graph.outputs) output.name = NameInFile(output.name);
}

std::string Adapters::NameInFile(const std::string& name) const {
  const auto renamed = boundary_.renames.find(name);
  return renamed == boundary_.renames.end() ? name : renamed->second;
}

NamedTensors Adapters::NamedAsInFile(NamedTensors arrays) const {
  std::erase_if(arrays, [&](const NamedTensor& array) { return IsConstant(array.name); });
  for (NamedTensor& array : arrays) array.name = NameInFile(array.name);
  return arrays;
}

void Adapters::ShowConstants(SourceGraph& graph) const {
  for (int id : constants_) graph.nodes[id].kind = Kind::kInput;
}

std::map<int, SourceNode> Adapters::Conversions(SourceModel& model,
                                                std::optional<DType> floats) const {
  std::map<int, DType> required;
  std::map<int, DType> possible;
  for (int id : model.graph.LiveInputs()) {
    const SourceNode& input = model.graph.nodes[id];
    if (IsConstant(input.name)) continue;
    const auto& [name, own] = originals_.at(input.name);
    if (!IsInteger(input.dtype.value_or(kFloat32)) || !IsFloat(own)) continue;
    const bool normalised = boundary_.mean.contains(name) || boundary_.std.contains(name);
    (normalised ? required : possible)[id] = floats.value_or(own);
  }
  const std::map<int, DType> cast_to = NeededCasts(model, required, possible);

  std::map<int, SourceNode> nodes;
  for (int id : model.graph.LiveInputs()) {
    const SourceNode& input = model.graph.nodes[id];
    if (IsConstant(input.name)) continue;
    const auto& [name, own] = originals_.at(input.name);
    Attributes attributes;
    if (boundary_.mean.contains(name)) attributes["mean"] = Tensor::Vector(boundary_.mean.at(name));
    if (boundary_.std.contains(name)) attributes["std"] = Tensor::Vector(boundary_.std.at(name));

    DType dtype = input.dtype.value_or(kFloat32);
    const bool casts = cast_to.contains(id);
    if (casts) {
      dtype = cast_to.at(id);
      model.notes.push_back(absl::StrCat("The file casts input \"", input.name, "\" to ",
                                         ToString(dtype), ", which the model computes in."));
    }
    Require(attributes.empty() || IsFloat(dtype), "--mean and --std need floats, but input \"",
            name, "\" is ", ToString(dtype), " to the model");
    if (boundary_.channels_last.contains(name)) attributes["channels_last"] = "True";
    if (!casts && attributes.empty()) continue;
    attributes["dtype"] = ToString(dtype);
    nodes[id] = {.name = input.name + "_adapted",
                 .op = kAdaptOp,
                 .attributes = std::move(attributes),
                 .inputs = {{id}}};
  }
  return nodes;
}

void Adapters::Insert(SourceModel& model, std::optional<DType> floats,
                      const std::function<Translated(const SourceModel&)>& translate) const {
  SourceGraph& graph = model.graph;
  StandInForInputs(graph, Conversions(model, floats));
  if (boundary_.mean.empty() && boundary_.std.empty() && boundary_.constants.empty()) return;

  // What the layers deduce shows where the channels are, and what shapes the constants have.
  SourceModel trial = model;
  for (SourceNode& node : trial.graph.nodes) {
    if (node.op != kAdaptOp) continue;
    node.attributes.erase("mean");
    node.attributes.erase("std");
  }
  const Translated translated = translate(trial);
  ShapeStatistics(graph, translated);

  const std::vector<int> ids = graph.LiveInputs();
  std::map<int, Dims> others;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (!IsConstant(translated.inputs[i].name)) others[ids[i]] = translated.inputs[i].type.dims;
  }
  std::map<int, SourceNode> fillings;
  for (size_t i = 0; i < ids.size(); ++i) {
    const OnnxValueInfo& input = translated.inputs[i];
    if (!IsConstant(input.name)) continue;
    fillings[ids[i]] = Filling(input, boundary_.constants.at(input.name), others);
  }
  // A constant may have been all that decided another input's rank or size.
  if (!fillings.empty()) {
    for (const auto& [id, dims] : others) graph.nodes[id].dims = dims;
  }
  StandInForInputs(graph, std::move(fillings));
}

InputRole RoleOfInput(const SourceModel& model, int input, const TypeLookup& type_of) {
  const std::vector<SourceNode>& nodes = model.graph.nodes;
  const auto adapter = std::ranges::find_if(nodes, [&](const SourceNode& node) {
    return node.op == kAdaptOp && node.inputs[0].node == input;
  });
  if (adapter == nodes.end()) return model.framework->RoleOf(model.graph, input, type_of);
  const auto attrs = ReadAttrs<AdaptAttrs>(model.graph, *adapter);
  for (const Tensor& statistic : {attrs.mean, attrs.std}) {
    if (statistic.defined() && std::ranges::max(statistic.ToVector<double>()) > 1) {
      return {InputRole::Kind::kPixels};
    }
  }
  return model.framework->RoleOf(model.graph, adapter - nodes.begin(), type_of);
}

}  // namespace onnxferry
