#pragma once

// Compares an ONNX model with its source, numerically.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/onnx_model.h"
#include "frontend/source_model.h"
#include "runtime_check/reference.h"

namespace onnxferry {

// One input, at one set of sizes.
struct InputPlan {
  std::string name;
  DType dtype = kFloat32;
  Shape shape;
  InputRole role;
};

struct CheckOptions {
  // Each plan lists the source's live inputs in order. Samples are drawn for each.
  std::vector<std::vector<InputPlan>> plans;
  // The user's own samples, which are checked as well.
  std::vector<NamedTensors> samples;
  // What the source framework gave for the first sample, by output. Any may be left out.
  Tensors saved_outputs;
  // Another implementation of ONNX, which runs each sample too. It may throw Error.
  std::function<Tensors(const NamedTensors&)> runtime;
  bool evaluate = true;  // If not, only `runtime` runs the file.
  uint64_t seed = 0;
  // Called between nodes with the share that is done. It may throw, to cancel.
  std::function<void(double)> progress;
};

// The worst that one source output did, over all samples.
struct Comparison {
  Edge edge;
  std::string name;  // Of the source node, or of the model's output.
  std::string op;
  double error = 0;  // In the unit of `tolerance`. Infinite for another shape or type.
  double tolerance = 0;
  bool passed = true;
  std::string detail;  // On a failure: where the two differ, and their values.
};

struct CheckResult {
  bool passed = true;
  std::vector<Comparison> regions;  // In source order. Empty for a file without anchors.
  std::vector<Comparison> outputs;  // End to end.
  std::optional<Comparison> first_fault;
  std::vector<std::string> samples;   // What was tried: "data=float32[2,3,65,96]".
  std::vector<std::string> unproven;  // Nodes that no sample exercised.
  int near_ties =
      0;  // Places where rounding tipped a decision, and the check went on from the source.
};

// A file that computes something else, or cannot be evaluated on inputs that the source takes, is a
// result and not an error. Refuses a file with operators that the evaluator lacks.
CheckResult Check(const SourceModel& source, const References& references, const OnnxModel& onnx,
                  const CheckOptions& options);

}  // namespace onnxferry
