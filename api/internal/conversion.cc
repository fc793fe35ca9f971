#include "api/internal/conversion.h"

#include <utility>

#include "api/internal/deviation.h"
#include "api/internal/failures.h"
#include "api/internal/guard.h"
#include "frontend/files/in_context.h"
#include "onnx_emit/builder.h"

namespace onnxferry {
namespace {

TranslateOptions TranslateOptionsOf(const Options& options) {
  const int opset = options.opset.value_or(kDefaultOpset);
  Require(opset >= kOldestOpset && opset <= kNewestOpset, "cannot write opset ", opset,
          "; use one from ", kOldestOpset, " to ", kNewestOpset);
  return {.opset = options.opset, .use_ml_domain = options.use_ml_domain, .evaluate = FoldNode};
}

}  // namespace

Conversion::Conversion(const Source& source, const Options& options, Report& report)
    : source_(source),
      options_(options),
      report_(report),
      translate_options_(TranslateOptionsOf(options)) {
  report.model = source.model.name;
  report.notes = source.model.notes;
  translated_ = InContext(source.model.name, [&] {
    return Translate(source.model, source.translators, translate_options_);
  });
  Describe();
  report.status = BlockedStatus(report);
}

void Conversion::Describe() {
  const SourceGraph& graph = source_.model.graph;
  report_.opset = translated_.opset;
  report_.inputs = translated_.inputs;
  for (const SourceOutput& output : graph.outputs) {
    const std::optional<TensorType> type = translated_.TypeOf(output.edge);
    report_.outputs.push_back({output.name, type.value_or(TensorType()), type.has_value()});
  }
  for (int id : graph.LiveNodes()) {
    const SourceNode& node = graph.nodes[id];
    if (node.is_operator()) {
      report_.layers.push_back({graph.IdInFile(id), node.name, node.op, translated_.types[id]});
    } else if (node.weight && node.weight->has_data()) {
      report_.weight_count += node.weight->count();
    }
  }
  report_.blockers = translated_.blockers;
  for (Blocker& blocker : report_.blockers) blocker.node = graph.IdInFile(blocker.node);
  report_.notes.insert(report_.notes.end(), translated_.notes.begin(), translated_.notes.end());
}

OnnxModel Conversion::Build() {
  OnnxModel onnx =
      InContext(source_.model.name, [&] { return ToOnnx(source_.model, translated_); });
  report_.opset = onnx.opsets.standard;
  report_.inputs = onnx.graph.inputs;
  report_.outputs = onnx.graph.outputs;
  return onnx;
}

void Conversion::MakePlans() {
  const SourceModel& model = source_.model;
  const std::vector<int> ids = model.graph.LiveInputs();
  for (const WorkingShapes& shapes : FindWorkingShapes(
           model, source_.translators, translate_options_, translated_, source_.samples)) {
    const TypeLookup type_of = [&](Edge edge) -> std::optional<TensorType> {
      const std::vector<TensorType>& types = shapes.types[edge.node];
      if (edge.output >= types.size()) return std::nullopt;
      return types[edge.output];
    };
    std::vector<InputPlan>& plan = plans_.emplace_back();
    for (size_t i = 0; i < ids.size(); ++i) {
      const OnnxValueInfo& input = translated_.inputs[i];
      plan.push_back({input.name, input.type.dtype, shapes.inputs[i],
                      model.framework->RoleOf(model.graph, ids[i], type_of)});
    }
  }
}

void Conversion::Check(const OnnxModel& onnx, const std::string& what) {
  Require(options_.draw_samples || !source_.samples.empty(), "the check needs a sample");
  const auto progress = [&](double share) {
    if (options_.progress && !options_.progress(share)) throw Cancelled();
  };
  InContext(source_.model.name, [&] {
    if (options_.draw_samples) MakePlans();
    report_.check =
        onnxferry::Check(source_.model, source_.references, onnx,
                         {.plans = plans_, .samples = source_.samples, .progress = progress});
  });
  report_.status = CheckStatus(report_, what);
}

void Conversion::MeasureDeviation(const OnnxModel& onnx) {
  if (!source_.unconverted) return;
  Deviations measured;
  try {
    measured = MeasureDeviations(source_, plans_, onnx);
  } catch (const Error& error) {
    report_.notes.push_back(absl::StrCat(
        "The unconverted model does not run, so the effect of converting it is not measured: ",
        error.what()));
  }
  report_.deviations = measured.of_outputs;
  // A drawn sample may lie far outside what the model will ever be given.
  if (!measured.overflowed.empty() && !source_.samples.empty()) {
    Refuse("the converted model overflows on your sample, so that \"", measured.overflowed,
           "\" is not finite; export without --dtype");
  }
}

}  // namespace onnxferry
