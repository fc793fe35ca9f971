#pragma once

#include <string>
#include <vector>

#include "api/internal/source.h"
#include "runtime_check/kernels/parallel.h"

namespace onnxferry {

// An ONNX model as another runtime takes it.
struct StoredOnnx {
  std::string_view bytes;
  std::filesystem::path folder;  // Of its external data.
  bool is_new = true;            // We have just made it, so our evaluator must be able to run it.
};

// The steps that Export, Check, Inspect and CheckOp share. Each adds what it finds to the report,
// and a step that fails sets the report's status.
class Conversion {
 public:
  // Translates the source.
  Conversion(const Source& source, const Options& options, Report& report);

  OnnxModel Build();

  // `what` names the ONNX model in a failure.
  void Check(const OnnxModel& onnx, const StoredOnnx& stored, const std::string& what);

  // Compares a checked model with the source as it was before Options::dtype and fast_int8.
  void MeasureDeviation(const OnnxModel& onnx);

 private:
  void Describe();
  void MakePlans();

  const kernels::ThreadLimit thread_limit_;
  const Source& source_;
  const Options& options_;
  Report& report_;
  TranslateOptions translate_options_;
  Translated translated_;
  std::vector<std::vector<InputPlan>> plans_;
};

}  // namespace onnxferry
