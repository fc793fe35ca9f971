#include "api/internal/source.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "api/internal/frontend.h"
#include "api/internal/inputs.h"
#include "frontend/files/in_context.h"
#include "frontend/selection.h"
#include "runtime_check/onnx/evaluator.h"

namespace onnxferry {
namespace {

// Metadata that lets a later check rebuild the same source. Lists have one item a line.
constexpr char kOutputsKey[] = "onnxferry.outputs";
constexpr char kIgnoredKey[] = "onnxferry.ignored_attributes";
constexpr char kDTypeKey[] = "onnxferry.dtype";
constexpr char kFastInt8Key[] = "onnxferry.fast_int8";

void RecordOptions(const Options& options, SourceModel& model) {
  if (!options.outputs.empty()) model.metadata[kOutputsKey] = absl::StrJoin(options.outputs, "\n");
  if (!options.ignored_attributes.empty()) {
    model.metadata[kIgnoredKey] = absl::StrJoin(options.ignored_attributes, "\n");
  }
  if (options.dtype) model.metadata[kDTypeKey] = ToString(*options.dtype);
  if (options.fast_int8) model.metadata[kFastInt8Key] = "True";
}

void SelectOutputs(SourceGraph& graph, const Strings& specs) {
  if (specs.empty()) return;
  std::vector<SourceOutput> outputs;
  for (const std::string& spec : specs) outputs.push_back(SelectOutput(graph, spec));
  graph.outputs = std::move(outputs);
}

int EraseAttribute(SourceGraph& graph, const std::string& name) {
  int erased = 0;
  for (SourceNode& node : graph.nodes) {
    if (node.is_operator()) erased += node.attributes.erase(name);
    for (SourceGraph& subgraph : node.subgraphs) erased += EraseAttribute(subgraph, name);
  }
  return erased;
}

void IgnoreAttribute(SourceModel& model, const std::string& name) {
  const int erased = EraseAttribute(model.graph, name);
  Require(erased > 0, "no operator has an attribute \"", name, "\" to ignore");
  model.notes.push_back(absl::StrCat("Ignored the attribute ", name, " on ", erased,
                                     erased == 1 ? " node" : " nodes",
                                     ", as asked. The check cannot tell if it mattered."));
}

// Returns the names of the inputs, all of which then have a type.
Strings AdoptFileInputs(SourceGraph& graph, const OnnxModel& file) {
  const Strings names = InputNames(graph);
  Strings file_names;
  for (const OnnxValueInfo& input : file.graph.inputs) file_names.push_back(input.name);
  Require(std::ranges::is_permutation(names, file_names), "the model takes \"",
          absl::StrJoin(names, "\", \""), "\", but the ONNX file takes \"",
          absl::StrJoin(file_names, "\", \""), "\"; is the file from this model?");
  for (const OnnxValueInfo& input : file.graph.inputs) {
    InputSpec spec{.name = input.name, .dtype = input.type.dtype};
    if (input.has_shape) spec.dims = input.type.dims;
    ApplyInputSpec(graph, spec);
  }
  return names;
}

void SettleInputs(Source& source, const Options& options, const OnnxModel* file) {
  SourceGraph& graph = source.model.graph;
  Strings typed = file ? AdoptFileInputs(graph, *file) : Strings();
  for (const InputSpec& spec : options.inputs) {
    std::string name = ApplyInputSpec(graph, spec);
    if (spec.dtype) typed.push_back(std::move(name));
  }
  for (const NamedTensors& sample : options.samples) {
    source.samples.push_back(MatchArrays(sample, graph));
  }
  if (source.samples.empty()) return;
  for (std::string& note : AdoptSample(graph, source.samples.front(), typed)) {
    source.model.notes.push_back(std::move(note));
  }
}

void ConvertFloats(Source& source, DType dtype) {
  Require(IsFloat(dtype), "--dtype takes a float type such as float32, not ", ToString(dtype));
  source.model.framework->ConvertFloats(source.model.graph, dtype);
  source.model.notes.push_back(
      absl::StrCat("Converted the model to ", ToString(dtype), ", as asked."));
}

void SetMode(SourceGraph& graph, const std::string& mode) {
  graph.attributes[mode] = "True";
  for (SourceNode& node : graph.nodes) {
    for (SourceGraph& subgraph : node.subgraphs) SetMode(subgraph, mode);
  }
}

}  // namespace

Source OpenSource(const Model& model, const Options& options, Weights weights,
                  const OnnxModel* file) {
  const auto* path = std::get_if<std::filesystem::path>(&model);
  SourceModel loaded =
      path ? FileFrontend().load({*path, options.params, weights == Weights::kOptional})
           : std::get<SourceModel>(model);
  Require(loaded.framework != nullptr, "the model names no framework");

  const std::string framework = loaded.framework->name();
  std::string stem = path ? FileFrontend().stem(loaded) : "model";
  Source source{.model = std::move(loaded),
                .stem = std::move(stem),
                .translators = Translators(framework),
                .references = References(framework)};
  for (const CustomOperator& custom : options.operators) {
    if (custom.translate) source.translators.Add(custom.op, custom.translate);
    if (custom.reference && custom.agreement_for) {
      source.references.Add(custom.op, {custom.reference, custom.agreement_for});
    } else if (custom.reference) {
      source.references.Add(custom.op, custom.reference, custom.agreement);
    }
  }

  SourceGraph& graph = source.model.graph;
  InContext(source.model.name, [&] {
    SelectOutputs(graph, options.outputs);
    for (const InputSpec& spec : options.inputs) PromoteToInput(graph, spec.name);
    if (file) {
      for (const OnnxValueInfo& input : file->graph.inputs) PromoteToInput(graph, input.name);
    }
    for (const std::string& name : options.ignored_attributes) IgnoreAttribute(source.model, name);
  });
  if (path) FileFrontend().prepare(source.model);
  InContext(source.model.name, [&] {
    SettleInputs(source, options, file);
    if (options.dtype || options.fast_int8) source.unconverted = graph;
    if (options.dtype) ConvertFloats(source, *options.dtype);
    if (options.fast_int8) SetMode(graph, "fast_int8");
    for (NamedTensors& sample : source.samples) sample = FitSample(graph, std::move(sample));
  });
  RecordOptions(options, source.model);
  source.references.deduce_types =
      [framework = source.model.framework, translators = source.translators](
          const SourceGraph& main_graph, const std::vector<TensorType>& inputs) {
        return DeduceTypes({.framework = framework, .graph = main_graph}, translators,
                           {.evaluate = FoldNode}, inputs);
      };
  return source;
}

Tensors FoldNode(const OnnxNode& node, std::span<const Tensor> inputs, Opsets opsets) {
  return EvaluateNode(node, inputs, opsets);
}

NamedTensors RunSource(const SourceGraph& graph, const References& references,
                       const NamedTensors& sample) {
  const std::vector<int> live = graph.LiveInputs();
  auto array = sample.begin();
  Tensors inputs;
  for (int id = 0; id < graph.nodes.size(); ++id) {
    if (graph.nodes[id].kind != SourceNode::Kind::kInput) continue;
    inputs.push_back(std::ranges::binary_search(live, id) ? (array++)->tensor : Tensor());
  }
  NamedTensors outputs;
  for (Tensor& tensor : Interpreter(references).Run(graph, inputs)) {
    outputs.push_back({graph.outputs[outputs.size()].name, std::move(tensor)});
  }
  return outputs;
}

Options WithOptionsOf(const OnnxModel& file, Options options) {
  const auto lines = [&](const char* key) -> Strings {
    const auto found = file.metadata.find(key);
    if (found == file.metadata.end()) return {};
    return absl::StrSplit(found->second, '\n');
  };
  if (options.outputs.empty()) options.outputs = lines(kOutputsKey);
  if (options.ignored_attributes.empty()) options.ignored_attributes = lines(kIgnoredKey);
  if (const Strings dtype = lines(kDTypeKey); !options.dtype && !dtype.empty()) {
    options.dtype = DTypeNamed(dtype.front());
  }
  options.fast_int8 |= file.metadata.contains(kFastInt8Key);
  return options;
}

}  // namespace onnxferry
