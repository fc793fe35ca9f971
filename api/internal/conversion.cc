#include "api/internal/conversion.h"

#include <utility>

#include "api/internal/adapters.h"
#include "api/internal/deviation.h"
#include "api/internal/failures.h"
#include "api/internal/guard.h"
#include "api/internal/memory.h"
#include "api/internal/rejected.h"
#include "core/limits.h"
#include "core/vectors.h"
#include "frontend/files/in_context.h"
#include "translators/footprint.h"
#include "translators/working_shapes.h"

namespace onnxferry {
namespace {

// A model that the runtime cannot load fails on each sample, which is a finding of the check.
RuntimeSession SessionOn(const StoredOnnx& stored, const Options& options) {
  Require(options.runtime != nullptr,
          "checking in ONNX Runtime needs the Python packages onnxferry and onnxruntime, and the "
          "onnxferry command that comes with the first");
  try {
    return options.runtime(stored, options.threads);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kUnsupported) throw;
    return [error](const NamedTensors&) -> Tensors { throw error; };
  }
}

void RequireRoom(double peak_bytes, const char* what) {
  const std::string reason = WhyCheckDoesNotFit(peak_bytes);
  Require(reason.empty(), "checking ", what, " ", reason,
          "; give smaller sizes with --input, or export with --no-check");
}

}  // namespace

Conversion::Conversion(const Source& source, const Options& options, Report& report)
    : thread_limit_(options.threads),
      source_(source),
      options_(options),
      report_(report),
      translate_options_(TranslateOptionsOf(options)) {
  report.model = source.model.name;
  report.notes = Joined(report.notes, source.model.notes);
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
  report_.notes = Joined(report_.notes, translated_.notes);
}

OnnxModel Conversion::Build() {
  Require(options_.check || (options_.expected.empty() && !options_.check_in_runtime),
          "--expect and --runtime are part of the check, so --no-check cannot go with them");
  OnnxModel onnx =
      InContext(source_.model.name, [&] { return ToOnnx(source_.model, translated_); });
  report_.opset = onnx.opsets.standard;
  report_.inputs = onnx.graph.inputs;
  report_.outputs = onnx.graph.outputs;
  return onnx;
}

void Conversion::MakePlans() {
  const SourceModel& model = source_.model;
  const auto peak_bytes = [&](const std::vector<TensorType>& inputs) {
    return PeakBytes(model, source_.translators, translate_options_, inputs);
  };
  for (const NamedTensors& sample : source_.samples) {
    std::vector<TensorType> inputs;
    for (const NamedTensor& input : sample) inputs.push_back(input.tensor.type());
    RequireRoom(peak_bytes(inputs), "your sample");
  }
  const std::vector<int> ids = model.graph.LiveInputs();
  for (const WorkingShapes& shapes :
       FindWorkingShapes(model, source_.translators, translate_options_, translated_,
                         source_.samples, [this] { Progress(0); })) {
    std::vector<TensorType> inputs;
    for (int id : ids) inputs.push_back(shapes.types[id][0]);
    RequireRoom(peak_bytes(inputs), "the sizes that were found to work");
    const TypeLookup type_of = [&](Edge edge) -> std::optional<TensorType> {
      const std::vector<TensorType>& types = shapes.types[edge.node];
      if (edge.output >= types.size()) return std::nullopt;
      return types[edge.output];
    };
    std::vector<InputPlan>& plan = plans_.emplace_back();
    for (size_t i = 0; i < ids.size(); ++i) {
      const OnnxValueInfo& input = translated_.inputs[i];
      plan.push_back(
          {input.name, input.type.dtype, shapes.inputs[i], RoleOfInput(model, ids[i], type_of)});
    }
  }
}

void Conversion::Progress(double share) const {
  if (options_.progress && !options_.progress(share)) throw Cancelled();
}

CheckOptions Conversion::PlanCheck(const StoredOnnx& stored) {
  Require(options_.draw_samples || !source_.samples.empty(), "the check needs a sample");
  RuntimeSession session = options_.check_in_runtime ? SessionOn(stored, options_) : nullptr;
  InContext(source_.model.name, [&] {
    RequireRoom(PeakBytes(source_.model.graph, translated_), "this model");
    if (options_.draw_samples) MakePlans();
  });
  return {.plans = plans_,
          .samples = source_.samples,
          .saved_outputs = source_.expected,
          .runtime = std::move(session),
          .seed = options_.seed,
          .progress = [this](double share) { Progress(share); }};
}

void Conversion::Compare(const OnnxModel& onnx, const CheckOptions& check,
                         const std::string& what) {
  report_.check = InContext(source_.model.name,
                            [&] { return Check(source_.model, source_.references, onnx, check); });
  report_.status = CheckStatus(report_, what);
  if (!check.evaluate) return;
  report_.notes = Joined(report_.notes, NotesOnRejected(onnx, options_.rejected));
  if (report_.status.ok()) MeasureDeviation(onnx);
}

void Conversion::CheckExport(const OnnxModel& onnx, const StoredOnnx& stored,
                             const std::string& what) {
  Compare(onnx, PlanCheck(stored), what);
}

void Conversion::CheckFile(const OnnxModel& onnx, const std::filesystem::path& file) {
  const Bytes bytes = Bytes::Map(file);
  const StoredOnnx stored{bytes.view, std::filesystem::absolute(file).parent_path()};
  CheckOptions check = PlanCheck(stored);
  try {
    Compare(onnx, check, file.string());
  } catch (const PastLimit&) {
    RethrowWithin("checking " + file.string());
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kUnsupported || report_.check) throw;
    if (!options_.runtime) {
      Refuse(error.what(), "; with the Python packages onnxferry and onnxruntime, such a file ",
             "is checked in ONNX Runtime");
    }
    if (!check.runtime) check.runtime = SessionOn(stored, options_);
    check.evaluate = false;
    Compare(onnx, check, file.string());
    report_.notes.push_back(absl::StrCat("Only ONNX Runtime ran the file: ", error.what(), "."));
  }
}

void Conversion::MeasureDeviation(const OnnxModel& onnx) {
  if (!source_.unconverted) return;
  Deviations measured;
  try {
    measured = MeasureDeviations(source_, plans_, options_.seed, onnx);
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
