#include "api/internal/inputs.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_join.h"
#include "frontend/nearest_names.h"

namespace onnxferry {
namespace {

using Kind = SourceNode::Kind;

std::string Listed(const Strings& names) {
  if (names.empty()) return "the model has no inputs";
  return absl::StrCat("the model takes \"", absl::StrJoin(names, "\", \""), "\"");
}

[[noreturn]] void RejectName(const std::string& name, const Strings& names) {
  const std::string nearest = DidYouMean(name, names);
  Reject("there is no input \"", name, "\"", nearest.empty() ? "; " + Listed(names) : nearest);
}

const std::string& OnlyInput(const Strings& names, const std::string& what) {
  Require(names.size() == 1, what, " needs the name of its input: ", Listed(names));
  return names.front();
}

// Whether `shape` has the sizes of `dims`, and gives each symbol the size that it had before.
bool Fits(const Shape& shape, const Dims& dims, std::map<std::string, int64_t>& symbols) {
  return std::ranges::equal(shape, dims, [&](int64_t size, const Dim& dim) {
    if (dim.known()) return size == dim.size;
    return dim.symbol.empty() || symbols.try_emplace(dim.symbol, size).first->second == size;
  });
}

// Whether the graph has weights of floats, and none of this float type. Halves are never given by
// accident, and BatchNorm takes them with float32 weights.
bool ComputesInOtherFloats(const SourceGraph& graph, DType dtype) {
  std::set<DType> floats;
  for (const SourceNode& node : graph.nodes) {
    if (node.weight && IsFloat(node.weight->dtype())) floats.insert(node.weight->dtype());
  }
  return IsFloat(dtype) && SizeOf(dtype) > 2 && !floats.empty() && !floats.contains(dtype);
}

}  // namespace

Strings InputNames(const SourceGraph& graph) {
  Strings names;
  for (int id : graph.LiveInputs()) names.push_back(graph.nodes[id].name);
  return names;
}

std::string InputNamed(const std::string& name, const Strings& names, const std::string& what) {
  if (name.empty()) return OnlyInput(names, what);
  if (!std::ranges::count(names, name)) RejectName(name, names);
  return name;
}

void PromoteToInput(SourceGraph& graph, const std::string& name) {
  for (SourceNode& node : graph.nodes) {
    if (node.kind != Kind::kParameter || node.name != name) continue;
    Require(!node.weight || !node.weight->has_data(), "\"", name,
            "\" has weights, so it is no input; ", Listed(InputNames(graph)));
    node.kind = Kind::kInput;
    node.weight.reset();
  }
}

std::string ApplyInputSpec(SourceGraph& graph, const InputSpec& spec) {
  const Strings names = InputNames(graph);
  std::string name = spec.name.empty() ? OnlyInput(names, "a shape") : spec.name;
  if (spec.dims) {
    Shape smallest;
    for (const Dim& dim : *spec.dims) smallest.push_back(dim.known() ? dim.size : 1);
    NumElements(smallest);  // Rejects a shape past the limits.
  }
  bool found = false;
  for (SourceNode& node : graph.nodes) {
    if (node.kind != Kind::kInput || node.name != name) continue;
    if (spec.dims) node.dims = spec.dims;
    if (spec.dtype) node.dtype = spec.dtype;
    found = true;
  }
  if (!found) RejectName(name, names);
  return name;
}

NamedTensors MatchArrays(const NamedTensors& arrays, const Strings& names, const Strings& unused) {
  std::map<std::string, Tensor> by_name;
  for (const auto& [name, tensor] : arrays) {
    // "arr_0" is what numpy.savez calls an array that was given no name.
    const bool known = std::ranges::count(names, name) || std::ranges::count(unused, name);
    const bool unnamed = !known && arrays.size() == 1 && (name.empty() || name == "arr_0");
    if (!known && !unnamed) RejectName(name, names);
    by_name[unnamed ? OnlyInput(names, "an array") : name] = tensor;
  }
  NamedTensors matched;
  for (const std::string& name : names) {
    Require(by_name[name].defined(), "there is no array for input \"", name, "\"; ", Listed(names));
    matched.push_back({name, by_name[name]});
  }
  return matched;
}

NamedTensors MatchArrays(const NamedTensors& arrays, const SourceGraph& graph) {
  Strings all;
  for (const SourceNode& node : graph.nodes) {
    if (node.kind == Kind::kInput) all.push_back(node.name);
  }
  return MatchArrays(arrays, InputNames(graph), all);
}

Strings AdoptSample(SourceGraph& graph, const NamedTensors& sample, const Strings& typed) {
  Strings notes;
  auto array = sample.begin();
  for (int id : graph.LiveInputs()) {
    SourceNode& input = graph.nodes[id];
    const TensorType type = (array++)->tensor.type();
    if (!std::ranges::count(typed, input.name) && !ComputesInOtherFloats(graph, type.dtype)) {
      if (const DType before = input.dtype.value_or(kFloat32); before != type.dtype) {
        notes.push_back(absl::StrCat("Input \"", input.name, "\" is ", ToString(type.dtype),
                                     " because its sample is; --input ", input.name,
                                     "=:", ToString(before), " converts the sample instead."));
      }
      input.dtype = type.dtype;
    }
    if (!input.dims) {
      input.dims = Dims(type.dims.size());
      if (input.name == sample.front().name && !type.dims.empty()) input.dims->front() = "N";
    }
    input.suggested_dims = type.dims;
  }
  return notes;
}

Tensors MatchOutputs(const NamedTensors& arrays, const SourceGraph& graph) {
  Strings names;
  for (const SourceOutput& output : graph.outputs) names.push_back(output.name);
  Tensors matched(names.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    const auto& [name, tensor] = arrays[i];
    size_t position = std::ranges::find(names, name) - names.begin();
    if (position == names.size() && arrays.size() == names.size() &&
        (name.empty() || name == absl::StrCat("arr_", i) || names.size() == 1)) {
      position = i;
    }
    Require(position < names.size(), "the expected array \"", name, "\" is no output; name each ",
            "after one of \"", absl::StrJoin(names, "\", \""),
            "\", or save them all in that order");
    matched[position] = tensor;
  }
  return matched;
}

Tensor ConvertedFor(const std::string& input, const Tensor& array, DType dtype) {
  if (array.dtype() == dtype) return array;
  Require(array.dtype() != kString && dtype != kString, "the array for input \"", input, "\" is ",
          ToString(array.type()), ", but the input is ", ToString(dtype));
  Tensor converted = array.As(dtype);
  if (IsFloat(dtype)) return converted;
  const std::vector<double> given = array.ToVector<double>();
  const auto lost = std::ranges::mismatch(given, converted.ToVector<double>()).in1;
  if (lost != given.end()) {
    Reject("input \"", input, "\" is ", ToString(dtype), ", which cannot hold ", *lost);
  }
  return converted;
}

NamedTensors FitSample(const SourceGraph& graph, NamedTensors sample) {
  std::map<std::string, int64_t> symbols;
  auto array = sample.begin();
  for (int id : graph.LiveInputs()) {
    const SourceNode& input = graph.nodes[id];
    Tensor& tensor = (array++)->tensor;
    const DType dtype = input.dtype.value_or(kFloat32);
    if (input.dims && !Fits(tensor.shape(), *input.dims, symbols)) {
      Reject("the array for input \"", input.name, "\" is ", ToString(tensor.type()),
             ", but the input is ", ToString(dtype), ToString(*input.dims));
    }
    tensor = ConvertedFor(input.name, tensor, dtype);
  }
  return sample;
}

}  // namespace onnxferry
