#include "api/internal/source.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "api/internal/adapters.h"
#include "api/internal/frontend.h"
#include "api/internal/inputs.h"
#include "api/internal/pictures.h"
#include "api/internal/recorded_options.h"
#include "api/render/wording.h"
#include "frontend/files/in_context.h"
#include "frontend/selection.h"
#include "runtime_check/boundary.h"
#include "runtime_check/check/traits.h"
#include "runtime_check/onnx/evaluator.h"
#include "translators/boundary.h"

namespace onnxferry {
namespace {

// The evaluator, as the builder takes it for folding constants.
Tensors FoldNode(const OnnxNode& node, std::span<const Tensor> inputs, Opsets opsets) {
  return EvaluateNode(node, inputs, opsets);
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
  model.notes.push_back(absl::StrCat("Ignored the attribute ", name, " on ",
                                     render::Counted(erased, "node"),
                                     ", as asked. The check cannot tell if it mattered."));
}

// Returns the names of the inputs, all of which then have a type.
Strings AdoptFileInputs(SourceGraph& graph, const OnnxModel& file) {
  const Strings names = InputNames(graph);
  Strings file_names;
  for (const OnnxValueInfo& input : file.graph.inputs) file_names.push_back(input.name);
  Require(std::ranges::is_permutation(names, file_names), "the model takes \"",
          absl::StrJoin(names, "\", \""), "\", but the ONNX file takes \"",
          absl::StrJoin(file_names, "\", \""),
          "\"; if the file is from this model, match them with --rename");
  for (const OnnxValueInfo& input : file.graph.inputs) {
    InputSpec spec{.name = input.name, .dtype = input.type.dtype};
    if (input.has_shape) spec.dims = input.type.dims;
    ApplyInputSpec(graph, spec);
  }
  return names;
}

void SettleInputs(Source& source, const Options& options, const Adapters& adapters,
                  const OnnxModel* file) {
  SourceGraph& graph = source.model.graph;
  Strings typed = file ? AdoptFileInputs(graph, *file) : Strings();
  for (InputSpec spec : options.inputs) {
    if (adapters.IsConstant(spec.name)) continue;
    spec.name = adapters.NameInFile(spec.name);
    std::string name = ApplyInputSpec(graph, spec);
    if (spec.dtype) typed.push_back(std::move(name));
  }
  for (const NamedTensors& sample : options.samples) {
    source.samples.push_back(MatchArrays(adapters.NamedAsInFile(sample), graph));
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

void Register(Source& source, const std::string& op, const CustomOperator& custom) {
  if (custom.translate) source.translators.Add(op, custom.translate);
  if (custom.reference && custom.agreement_for) {
    source.references.Add(op, {custom.reference, custom.agreement_for});
  } else if (custom.reference) {
    source.references.Add(op, custom.reference, custom.agreement);
  }
}

// Makes the graph take and give what the file is to, and fits the caller's arrays to it.
void Adapt(Source& source, const Options& options, const OnnxModel* file) {
  SourceGraph& graph = source.model.graph;
  const auto translate = [&](const SourceModel& model) {
    return Translate(model, source.translators, TranslateOptionsOf(options));
  };
  const Adapters adapters(options.boundary, source.model, options.inputs);
  SettleInputs(source, options, adapters, file);
  adapters.ShowConstants(graph);
  if (options.dtype || options.fast_int8) {
    SourceModel unconverted = source.model;
    adapters.Insert(unconverted, std::nullopt, translate);
    source.unconverted = std::move(unconverted.graph);
  }
  if (options.dtype) ConvertFloats(source, *options.dtype);
  if (options.fast_int8) SetMode(graph, "fast_int8");
  adapters.Insert(source.model, options.dtype == kFloat32 ? options.dtype : std::nullopt,
                  translate);

  if (!options.pictures.empty()) {
    const std::vector<OnnxValueInfo> inputs = translate(source.model).inputs;
    for (const Tensor& picture : options.pictures) {
      source.samples.push_back(SampleOfPicture(picture, inputs));
    }
  }
  for (NamedTensors& sample : source.samples) sample = FitSample(graph, std::move(sample));
  if (options.expected.empty()) return;
  Require(source.samples.size() == 1, "--expect needs the one --sample that gave those outputs");
  source.expected = MatchOutputs(adapters.NamedAsInFile(options.expected), graph);
}

}  // namespace

Source OpenSource(const Model& model, const Options& options, Weights weights,
                  const OnnxModel* file) {
  const auto* path = std::get_if<std::filesystem::path>(&model);
  const auto* built = std::get_if<SourceModel>(&model);
  Require(path || !options.params, "--params is only for a model that is saved in files");
  SourceModel loaded =
      built ? *built
            : FileFrontend().load({path ? *path : "", options.params,
                                   std::get_if<SavedModel>(&model), weights == Weights::kOptional});
  Require(loaded.framework != nullptr, "the model names no framework");

  const std::string framework = loaded.framework->name();
  std::string stem = path                   ? FileFrontend().stem(loaded)
                     : loaded.files.empty() ? "model"
                                            : loaded.files.front().stem().string();
  Source source{.model = std::move(loaded),
                .stem = std::move(stem),
                .translators = Translators(framework),
                .references = References(framework)};
  AddBoundaryOperators(source.translators);
  AddBoundaryOperators(source.references);

  SourceGraph& graph = source.model.graph;
  InContext(source.model.name, [&] {
    SelectOutputs(graph, options.outputs);
    for (const InputSpec& spec : options.inputs) PromoteToInput(graph, spec.name);
    for (const auto& [name, value] : options.boundary.constants) PromoteToInput(graph, name);
    if (file) {
      for (const OnnxValueInfo& input : file->graph.inputs) PromoteToInput(graph, input.name);
    }
    for (const std::string& name : options.ignored_attributes) IgnoreAttribute(source.model, name);
  });
  if (!built) FileFrontend().prepare(source.model);
  for (const CustomOperator& custom : options.operators) {
    const std::string op = built ? custom.op : FileFrontend().claim(graph, custom.op);
    Register(source, op, custom);
    // What the caller's operator means by a NaN is not known.
    AddOperatorsWith(graph, kNeedsFiniteValues, {op});
  }
  InContext(source.model.name, [&] { Adapt(source, options, file); });
  RecordOptions(options, source.model);
  source.references.deduce_types =
      [framework = source.model.framework, translators = source.translators](
          const SourceGraph& main_graph, const std::vector<TensorType>& inputs) {
        return DeduceTypes({.framework = framework, .graph = main_graph}, translators,
                           {.evaluate = FoldNode}, inputs);
      };
  return source;
}

TranslateOptions TranslateOptionsOf(const Options& options) {
  const int opset = options.opset.value_or(kDefaultOpset);
  Require(opset >= kOldestOpset && opset <= kNewestOpset, "cannot write opset ", opset,
          "; use one from ", kOldestOpset, " to ", kNewestOpset);
  return {.opset = options.opset, .use_ml_domain = options.use_ml_domain, .evaluate = FoldNode};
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

}  // namespace onnxferry
