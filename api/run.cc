#include <fstream>

#include "api/internal/guard.h"
#include "api/internal/inputs.h"
#include "api/internal/pictures.h"
#include "api/internal/source.h"
#include "api/onnxferry.h"
#include "frontend/files/in_context.h"
#include "onnx_emit/writer.h"
#include "runtime_check/kernels/parallel.h"
#include "runtime_check/onnx/evaluator.h"
#include "runtime_check/onnx/reader.h"

namespace onnxferry {
namespace {

bool IsOnnxFile(const std::filesystem::path& path) {
  return path.extension() == ".onnx" ||
         (std::filesystem::is_regular_file(path) && std::ifstream(path).get() == kFirstOnnxByte);
}

NamedTensors RunOnnx(const std::filesystem::path& path, const NamedTensors& inputs,
                     const Options& options) {
  const OnnxModel onnx = ReadOnnxFile(path);
  return InContext(path.string(), [&] {
    Require(!options.params && options.outputs.empty() && options.inputs.empty() &&
                options.ignored_attributes.empty() && !options.dtype && !options.fast_int8 &&
                options.boundary.empty(),
            "an ONNX file runs as it is; the other options are for a source model");
    if (!options.pictures.empty()) {
      return Evaluate(onnx, SampleOfPicture(options.pictures.front(), onnx.graph.inputs));
    }
    Strings names;
    for (const OnnxValueInfo& input : onnx.graph.inputs) names.push_back(input.name);
    NamedTensors feeds = MatchArrays(inputs, names);
    for (size_t i = 0; i < feeds.size(); ++i) {
      feeds[i].tensor = ConvertedFor(names[i], feeds[i].tensor, onnx.graph.inputs[i].type.dtype);
    }
    return Evaluate(onnx, feeds);
  });
}

// References take it for granted that their operands fit. Translators find out, without computing.
void RequireFit(const Source& source, const Options& options) {
  SourceModel model = source.model;
  auto array = source.samples.front().begin();
  for (int id : model.graph.LiveInputs())
    model.graph.nodes[id].dims = (array++)->tensor.type().dims;
  const Translated translated = Translate(model, source.translators, TranslateOptionsOf(options));
  for (const Blocker& blocker : translated.blockers) {
    Require(blocker.kind != Error::Kind::kBadInput, blocker.context, ": ", blocker.reason);
  }
}

NamedTensors RunModel(const Model& model, const NamedTensors& inputs, Options options) {
  options.samples.assign(options.pictures.empty() ? 1 : 0, inputs);
  const Source source = OpenSource(model, options, Weights::kRequired);
  return InContext(source.model.name, [&] {
    RequireFit(source, options);
    return RunSource(source.model.graph, source.references, source.samples.front());
  });
}

}  // namespace

absl::StatusOr<NamedTensors> Run(const Model& model, const NamedTensors& inputs,
                                 const Options& options) {
  return GuardValue<NamedTensors>([&] {
    Require(options.expected.empty() && !options.check_in_runtime,
            "a run compares nothing; expected outputs and ONNX Runtime are for a check");
    const kernels::ThreadLimit limit(options.threads);
    const auto* path = std::get_if<std::filesystem::path>(&model);
    return path && IsOnnxFile(*path) ? RunOnnx(*path, inputs, options)
                                     : RunModel(model, inputs, options);
  });
}

}  // namespace onnxferry
