#pragma once

#include <string>
#include <vector>

#include "api/internal/source.h"
#include "runtime_check/kernels/parallel.h"

namespace onnxferry {

// The steps that Export, Check, Inspect and CheckOp share. Each adds what it finds to the report,
// and a step that fails sets the report's status.
class Conversion {
 public:
  // Translates the source.
  Conversion(const Source& source, const Options& options, Report& report);

  OnnxModel Build();

  // `what` names the ONNX model in a failure.
  void CheckExport(const OnnxModel& onnx, const StoredOnnx& stored, const std::string& what);
  // A file of unknown origin goes to Options::runtime if the evaluator cannot run it.
  void CheckFile(const OnnxModel& onnx, const std::filesystem::path& file);

  // Tells the caller, who may cancel.
  void Progress(double share) const;

 private:
  void Describe();
  void MakePlans();
  CheckOptions PlanCheck(const StoredOnnx& stored);
  void Compare(const OnnxModel& onnx, const CheckOptions& check, const std::string& what);
  // Compares a checked model with the source as it was before Options::dtype and fast_int8.
  void MeasureDeviation(const OnnxModel& onnx);

  const kernels::ThreadLimit thread_limit_;
  const Source& source_;
  const Options& options_;
  Report& report_;
  TranslateOptions translate_options_;
  Translated translated_;
  std::vector<std::vector<InputPlan>> plans_;
};

}  // namespace onnxferry
