// Export, Convert, Check, Inspect and CheckOp.

#include <utility>

#include "api/internal/conversion.h"
#include "api/internal/frontend.h"
#include "api/internal/guard.h"
#include "api/internal/recorded_options.h"
#include "api/onnxferry.h"
#include "core/file_watch.h"
#include "core/vectors.h"
#include "frontend/files/in_context.h"
#include "onnx_emit/writer.h"
#include "runtime_check/onnx/evaluator.h"
#include "runtime_check/onnx/reader.h"

namespace onnxferry {
namespace {

namespace fs = std::filesystem;

void RequireWritable(const fs::path& destination, const SourceModel& model,
                     const Options& options) {
  Require(!fs::is_directory(destination), destination.string(),
          " is a folder; name the file to write, such as ", (destination / "model.onnx").string());
  RequireNotAmong(destination, Joined(model.files, options.protected_files));
}

void ExportInto(Report& report, const Model& model, fs::path destination, const Options& options) {
  const Source source = OpenSource(model, options, Weights::kRequired);
  if (destination.empty()) destination = source.stem + ".onnx";
  RequireWritable(destination, source.model, options);

  Conversion conversion(source, options, report);
  if (!report.status.ok()) return;
  PendingModel pending(conversion.Build(), destination,
                       options.external_data ? 0 : kMaxEmbeddedBytes);
  const Bytes written = pending.Map();
  Bytes external = pending.external_data_path().empty() ? Bytes() : pending.MapExternalData();

  if (options.check) {
    const OnnxModel onnx = ReadOnnx(written, [&](const std::string&) -> Bytes { return external; });
    StoredOnnx stored{written.view};
    if (!external.view.empty())
      stored.unsaved[pending.external_data_path().filename()] = external.view;
    conversion.CheckExport(onnx, stored, "the export, which was not saved,");
    if (!report.status.ok()) return;
  }
  conversion.Progress(1);
  FinishReading();
  pending.Commit();
  report.file = destination;
  report.external_data = pending.external_data_path();
  report.file_bytes = std::ssize(written.view) + std::ssize(external.view);
}

// Empty where the report says that it failed.
std::string ToBytes(Report& report, const Source& source, const Options& options) {
  Require(!options.external_data, "external data needs an export to a file");
  Conversion conversion(source, options, report);
  if (!report.status.ok()) return {};
  std::string bytes = Serialize(conversion.Build());
  report.file_bytes = std::ssize(bytes);
  if (options.check) conversion.CheckExport(ReadOnnx(Bytes{bytes}), {bytes}, "the export");
  if (!report.status.ok()) return {};
  return bytes;
}

void CheckInto(Report& report, const Model& model, const fs::path& file, Options options) {
  const OnnxModel onnx = ReadOnnxFile(file);
  report.notes = InContext(file.string(), [&] { return AdoptRecordedOptions(onnx, options); });
  const Source source = OpenSource(model, options, Weights::kRequired, &onnx);

  Conversion conversion(source, options, report);
  if (!report.status.ok()) return;
  report.file = file;
  report.file_bytes = fs::file_size(file);
  report.opset = onnx.opsets.standard;
  report.inputs = onnx.graph.inputs;
  report.outputs = onnx.graph.outputs;
  conversion.CheckFile(onnx, file);
}

void CheckOpInto(CheckedOp& checked, const std::string& op, const Tensors& inputs,
                 const Attributes& attributes, Options options) {
  const SourceModel model = FrontendOfOperator(op).one_operator(op, attributes, inputs.size());
  NamedTensors sample;
  for (const Tensor& input : inputs) {
    const std::string name = absl::StrCat("input", sample.size());
    options.inputs.insert(options.inputs.begin(), {name, input.type().dims, input.dtype()});
    sample.push_back({name, input});
  }
  options.samples = {std::move(sample)};
  options.draw_samples = false;
  options.check = true;
  const Source source = OpenSource(model, options, Weights::kRequired);

  checked.onnx = ToBytes(checked.report, source, options);
  if (!checked.report.status.ok()) return;
  const OnnxModel onnx = ReadOnnx(Bytes::Own(checked.onnx));
  for (NamedTensor& output : Evaluate(onnx, source.samples.front())) {
    checked.outputs.push_back(std::move(output.tensor));
  }
}

}  // namespace

std::string_view Version() { return ONNXFERRY_VERSION; }

Report TryExport(const Model& model, const fs::path& destination, const Options& options) {
  return GuardReport([&](Report& report) { ExportInto(report, model, destination, options); });
}

absl::StatusOr<Report> Export(const Model& model, const fs::path& destination,
                              const Options& options) {
  return ValueIfOk(TryExport(model, destination, options));
}

Converted TryConvert(const Model& model, const Options& options) {
  std::string onnx;
  Report report = GuardReport([&](Report& found) {
    onnx = ToBytes(found, OpenSource(model, options, Weights::kRequired), options);
  });
  return {std::move(report), std::move(onnx)};
}

absl::StatusOr<Converted> Convert(const Model& model, const Options& options) {
  Converted converted = TryConvert(model, options);
  if (!converted.report.status.ok()) return converted.report.status;
  return converted;
}

Report TryCheck(const Model& model, const fs::path& file, const Options& options) {
  return GuardReport([&](Report& report) { CheckInto(report, model, file, options); });
}

absl::StatusOr<Report> Check(const Model& model, const fs::path& file, const Options& options) {
  return ValueIfOk(TryCheck(model, file, options));
}

absl::StatusOr<Report> Inspect(const Model& model, const Options& options) {
  return GuardValue<Report>([&] {
    const Source source = OpenSource(model, options, Weights::kOptional);
    Report report;
    const Conversion conversion(source, options, report);
    return report;
  });
}

CheckedOp TryCheckOp(const std::string& op, const Tensors& inputs, const Attributes& attributes,
                     const Options& options) {
  CheckedOp checked;
  const absl::Status thrown = Guard([&] { CheckOpInto(checked, op, inputs, attributes, options); });
  checked.report.status.Update(thrown);
  return checked;
}

absl::StatusOr<CheckedOp> CheckOp(const std::string& op, const Tensors& inputs,
                                  const Attributes& attributes, const Options& options) {
  CheckedOp checked = TryCheckOp(op, inputs, attributes, options);
  if (!checked.report.status.ok()) return checked.report.status;
  return checked;
}

}  // namespace onnxferry
