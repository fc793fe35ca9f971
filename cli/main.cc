#include "cli/main.h"

#include <iostream>

#include "api/internal/guard.h"
#include "api/onnxferry.h"
#include "api/render/printable.h"
#include "cli/arguments.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "frontend/files/arrays.h"
#include "frontend/files/in_context.h"

namespace onnxferry::cli {
namespace {

// Names come from the model, so none of their characters may steer the terminal.
void Print(std::ostream& stream, const std::string& text) {
  stream << render::PrintableLines(text) << std::flush;
}

ExitStatus Conclude(const absl::Status& status) {
  if (status.ok()) return kExitDone;
  Print(std::cerr, absl::StrCat(status.message(), "\n"));
  if (status.code() == kCheckFailed) return kExitCheckFailed;
  return status.code() == kUnsupported ? kExitUnsupported : kExitBadInput;
}

ExitStatus ExportOrCheck(const Arguments& arguments, const Host& host) {
  ReportFile report_file(arguments);
  auto [model, options] = JobOf(arguments, host);
  std::optional<ProgressBar> bar;
  if (!arguments.quiet) bar.emplace();
  if (bar && options.check) options.progress = bar->Listener();
  const Report report = arguments.command == Command::kExport
                            ? TryExport(model, arguments.out, options)
                            : TryCheck(model, arguments.onnx_file, options);
  bar.reset();
  if (report.status.ok() && !arguments.quiet) Print(std::cout, Render(report, Format::kText));
  const ExitStatus status = Conclude(report.status);
  if (!report.status.ok()) {
    for (const std::string& note : report.notes) {
      Print(std::cerr, "note: " + render::Printable(note) + "\n");
    }
  }
  report_file.Write(report);
  return status;
}

ExitStatus InspectModel(const Arguments& arguments, const Host& host) {
  const auto [model, options] = JobOf(arguments, host);
  const absl::StatusOr<Report> report = Inspect(model, options);
  if (!report.ok()) return Conclude(report.status());
  const Format format = FormatNamed(arguments.format);
  if (format == Format::kText) Print(std::cout, RenderLayers(*report) + "\n");
  Print(std::cout, Render(*report, format));
  return report->status.code() == kBadInput ? kExitBadInput : kExitDone;
}

ExitStatus RunModel(const Arguments& arguments, const Host& host) {
  Require(!NamesPickle(arguments.model), arguments.model,
          ": `run` takes no pickle; export it, and run the ONNX file");
  PendingFile out = OpenArraysFile(arguments);
  const auto [model, options] = JobOf(arguments, host);
  const absl::StatusOr<NamedTensors> outputs =
      Run(model, options.samples.empty() ? NamedTensors() : options.samples[0], options);
  if (!outputs.ok()) return Conclude(outputs.status());
  out.Append(InContext(arguments.out, [&] { return SerializeNpz(*outputs); }));
  out.Commit();
  for (const auto& [name, tensor] : *outputs) {
    Print(std::cout, absl::StrCat(render::Printable(name), ": ", ToString(tensor.type()), "\n"));
  }
  return kExitDone;
}

ExitStatus PrintCoverage(const Arguments& arguments) {
  const absl::StatusOr<CoverageReport> coverage = Coverage();
  if (coverage.ok()) Print(std::cout, Render(*coverage, FormatNamed(arguments.format)));
  return Conclude(coverage.status());
}

ExitStatus Dispatch(const std::vector<std::string>& args, const Host& host) {
  const std::variant<Arguments, ExitStatus> parsed = ParseArguments(args);
  const auto* arguments = std::get_if<Arguments>(&parsed);
  if (!arguments) return std::get<ExitStatus>(parsed);
  switch (arguments->command) {
    case Command::kInspect:
      return InspectModel(*arguments, host);
    case Command::kRun:
      return RunModel(*arguments, host);
    case Command::kCoverage:
      return PrintCoverage(*arguments);
    default:
      return ExportOrCheck(*arguments, host);
  }
}

}  // namespace

int Main(const std::vector<std::string>& args, const Host& host) {
  ExitStatus status = kExitDone;
  const absl::Status thrown = Guard([&] {
    status = Dispatch(args, host);
    Require(std::cout.flush().good(), "cannot write to the standard output");
  });
  return thrown.ok() ? status : Conclude(thrown);
}

}  // namespace onnxferry::cli
