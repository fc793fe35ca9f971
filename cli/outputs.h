#pragma once

// The files that the command writes itself. Each is opened first, so that a bad path shows before
// the work is done, and none may be a file that the command reads.

#include <optional>

#include "api/report.h"
#include "cli/arguments.h"
#include "core/pending_file.h"

namespace onnxferry::cli {

// The file of --report, if there is one.
class ReportFile {
 public:
  explicit ReportFile(const Arguments& arguments);

  void Write(const Report& report);

 private:
  Format format_ = Format::kText;
  std::optional<PendingFile> file_;
};

// The file of `run -o`.
PendingFile OpenArraysFile(const Arguments& arguments);

}  // namespace onnxferry::cli
