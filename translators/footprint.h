#pragma once

#include "translators/translate.h"

namespace onnxferry {

// The most bytes that a graph's inputs and intermediates take up at one time, if each is freed
// after its last reader. Weights do not count, and a size that is not known counts as 1.
double PeakBytes(const SourceGraph& graph, const Translated& translated);

// The same when the live inputs have these types.
double PeakBytes(const SourceModel& model, const Translators& translators, TranslateOptions options,
                 const std::vector<TensorType>& inputs);

}  // namespace onnxferry
