#pragma once

#include <string>
#include <vector>

#include "api/internal/source.h"

namespace onnxferry {

struct Deviations {
  std::vector<Deviation> of_outputs;
  std::string overflowed;  // An output that is no longer finite, if there is one.
};

// How far `onnx` is from the source's unconverted graph, on the caller's samples if there are any,
// and else on random ones of several ranges.
Deviations MeasureDeviations(const Source& source, const std::vector<std::vector<InputPlan>>& plans,
                             uint64_t seed, const OnnxModel& onnx);

}  // namespace onnxferry
