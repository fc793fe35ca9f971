#pragma once

#include <vector>

#include "api/internal/source.h"

namespace onnxferry {

// How far `onnx` is from the source's unconverted graph, on the caller's samples if there are any,
// and else on random ones of several ranges.
std::vector<Deviation> Deviations(const Source& source,
                                  const std::vector<std::vector<InputPlan>>& plans,
                                  const OnnxModel& onnx);

}  // namespace onnxferry
