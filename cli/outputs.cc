#include "cli/outputs.h"

#include <filesystem>

#include "api/internal/frontend.h"
#include "cli/options.h"

namespace onnxferry::cli {
namespace {

namespace fs = std::filesystem;

// A model reads files that no argument names, such as its external data. A link could lead to one.
void RequireNoInput(const fs::path& path, const Arguments& arguments) {
  RequireNotAmong(path, NamedFiles(arguments));
  const fs::path target = FollowLinks(path);
  Require(target.extension() == path.extension(), path.string(), " is a link to ", target.string(),
          ", which is another kind of file; write to another");
}

// Models are JSON files too, and one that fails to load is known by no other means.
bool IsJsonReport(std::string_view text) {
  return text.empty() || text.starts_with("{\n  \"onnxferry\":");
}

std::vector<fs::path> FilesOfModel(const Arguments& arguments) {
  try {
    return FileFrontend().load({.model = arguments.model, .weights_optional = true}).files;
  } catch (const Error&) {
    return {};  // It is an ONNX file, its weights are named, or the run fails as well.
  }
}

}  // namespace

ReportFile::ReportFile(const Arguments& arguments) {
  const fs::path path = arguments.report;
  if (path.empty()) return;
  const auto require = [&](bool holds, const char* reason) {
    Require(holds, "--report ", arguments.report, ": ", reason);
  };
  if (path.has_extension()) format_ = FormatNamed(path.extension().string().substr(1));
  require(format_ != Format::kText, "the name must end in .html, .md or .json");
  RequireNoInput(path, arguments);
  require(arguments.out.empty() || FollowLinks(arguments.out) != FollowLinks(path),
          "-o names the same file; write to another");
  require(format_ != Format::kJson || !fs::exists(path) || IsJsonReport(Bytes::Map(path).view),
          "the file exists and is no report; write to another");
  file_.emplace(path);
}

void ReportFile::Write(const Report& report) {
  if (!file_) return;
  RequireNotAmong(file_->destination(), {report.file});
  file_->Append(Render(report, format_));
  file_->Commit();
}

PendingFile OpenArraysFile(const Arguments& arguments) {
  const fs::path path = arguments.out;
  Require(path.extension() == ".npz", "-o ", arguments.out, ": the name must end in .npz");
  RequireNoInput(path, arguments);
  // Weights may be an NPZ file too.
  if (fs::exists(path)) RequireNotAmong(path, FilesOfModel(arguments));
  return PendingFile(path);
}

}  // namespace onnxferry::cli
