#include "cli/main.h"

#include <filesystem>
#include <iostream>

#include "api/internal/guard.h"
#include "api/onnxferry.h"
#include "api/render/printable.h"
#include "cli/arguments.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "core/pending_file.h"
#include "frontend/files/arrays.h"

namespace onnxferry::cli {
namespace {

namespace fs = std::filesystem;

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

Format FormatNamed(const std::string& name) {
  if (name == "html") return Format::kHtml;
  return name == "json" ? Format::kJson : name == "md" ? Format::kMarkdown : Format::kText;
}

// The files that the command line names to be read.
std::vector<fs::path> NamedFiles(const Arguments& arguments) {
  std::vector<fs::path> files = {arguments.model, arguments.params, arguments.onnx_file,
                                 arguments.expect};
  files.insert(files.end(), arguments.samples.begin(), arguments.samples.end());
  for (const std::string& constant : arguments.constants) {
    files.emplace_back(SplitAssignment(constant).value);
  }
  return files;
}

// Models are JSON files too, and one that fails to load is known by no other means.
bool IsJsonReport(std::string_view text) {
  return text.empty() || text.starts_with("{\n  \"onnxferry\":");
}

// The file of --report. It is opened first, so that a bad path shows before the work is done.
class ReportFile {
 public:
  explicit ReportFile(const Arguments& arguments) : path_(arguments.report) {
    if (path_.empty()) return;
    if (path_.has_extension()) format_ = FormatNamed(path_.extension().string().substr(1));
    Require(format_ != Format::kText, "--report ", path_.string(),
            ": the name must end in .html, .md or .json");
    RequireNotAmong(path_, NamedFiles(arguments));
    Require(format_ != Format::kJson || !fs::exists(path_) || IsJsonReport(Bytes::Map(path_).view),
            "--report ", path_.string(), ": the file exists and is no report; write to another");
    file_.emplace(path_);
  }

  void Write(const Report& report) {
    if (!file_) return;
    RequireNotAmong(path_, {report.file});
    file_->Append(Render(report, format_));
    file_->Commit();
  }

 private:
  fs::path path_;
  Format format_ = Format::kText;
  std::optional<PendingFile> file_;
};

ExitStatus ExportOrCheck(const Arguments& arguments, const Host& host) {
  ReportFile report_file(arguments);
  auto [model, options] = JobOf(arguments, host);
  options.protected_files = NamedFiles(arguments);
  std::optional<ProgressBar> bar;
  if (!arguments.quiet) options.progress = bar.emplace().Listener();
  const Report report = arguments.command == Command::kExport
                            ? TryExport(model, arguments.out, options)
                            : TryCheck(model, arguments.onnx_file, options);
  bar.reset();
  if (report.status.ok() && !arguments.quiet) Print(std::cout, Render(report, Format::kText));
  const ExitStatus status = Conclude(report.status);
  if (!report.status.ok()) {
    for (const std::string& note : report.notes)
      Print(std::cerr, "note: " + render::Printable(note) + "\n");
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
  const fs::path out = arguments.out;
  Require(out.extension() == ".npz", "-o ", arguments.out, ": the name must end in .npz");
  RequireNotAmong(out, NamedFiles(arguments));
  Require(!NamesPickle(arguments.model), arguments.model,
          ": `run` takes no pickle; export it, and run the ONNX file");
  const auto [model, options] = JobOf(arguments, host);
  const absl::StatusOr<NamedTensors> outputs =
      Run(model, options.samples.empty() ? NamedTensors() : options.samples[0], options);
  if (!outputs.ok()) return Conclude(outputs.status());
  WriteFile(out, SerializeNpz(*outputs));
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
  const absl::Status thrown = Guard([&] { status = Dispatch(args, host); });
  return thrown.ok() ? status : Conclude(thrown);
}

}  // namespace onnxferry::cli
