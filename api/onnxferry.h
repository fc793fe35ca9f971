#pragma once

// The library's entry points. None of them throws. A status is kBadInput, kUnsupported or
// kCheckFailed, or else says that memory ran out or that the caller cancelled.

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "api/coverage.h"
#include "api/options.h"
#include "api/report.h"

namespace onnxferry {

std::string_view Version();

// Writes an ONNX file and checks it against the model. The file appears only if all goes well; an
// earlier one is otherwise left as it was. An empty `destination` means the model's name with
// ".onnx", in the current folder.
absl::StatusOr<Report> Export(const Model& model, const std::filesystem::path& destination,
                              const Options& options = {});

struct Converted {
  Report report;
  std::string onnx;  // Empty after a failure.
};

// As Export, to memory. Refuses a model past 2 GB, whose weights need a file of their own.
absl::StatusOr<Converted> Convert(const Model& model, const Options& options = {});

// Checks an ONNX file against the model. The file gives the input shapes, and one of ours also the
// options that it was exported with.
absl::StatusOr<Report> Check(const Model& model, const std::filesystem::path& file,
                             const Options& options = {});

// As Export, Convert and Check, but a failure keeps its report, and is in Report::status.
Report TryExport(const Model& model, const std::filesystem::path& destination,
                 const Options& options = {});
Converted TryConvert(const Model& model, const Options& options = {});
Report TryCheck(const Model& model, const std::filesystem::path& file, const Options& options = {});

// Describes a model, with or without its weights. Blockers are a finding here and not a failure:
// the report's own status is the one that they would give an export.
absl::StatusOr<Report> Inspect(const Model& model, const Options& options = {});

// Computes the outputs of a model, or of an ONNX file, in their order. The first of
// Options::pictures, if there is one, takes the place of `inputs`.
absl::StatusOr<NamedTensors> Run(const Model& model, const NamedTensors& inputs,
                                 const Options& options = {});

struct CheckedOp {
  Report report;
  std::string onnx;  // The bytes of the model, whose inputs are input0, input1 and so on.
  Tensors outputs;   // What it gives.
};

// Exports one operator and checks it on the given inputs.
absl::StatusOr<CheckedOp> CheckOp(const std::string& op, const Tensors& inputs,
                                  const Attributes& attributes = {}, const Options& options = {});
CheckedOp TryCheckOp(const std::string& op, const Tensors& inputs,
                     const Attributes& attributes = {}, const Options& options = {});

// Every operator of every framework, with what passed or why it is not supported.
absl::StatusOr<CoverageReport> Coverage();

}  // namespace onnxferry
