#pragma once

// The search for concrete sizes at which a model with symbolic inputs works.

#include <functional>
#include <span>
#include <vector>

#include "translators/translate.h"

namespace onnxferry {

// Concrete shapes for all inputs, and the type that each source output then has.
struct WorkingShapes {
  std::vector<Shape> inputs;
  std::vector<std::vector<TensorType>> types;
};

// Finds small input shapes at which the model works, by trial translations. Fixed inputs give one
// set. Symbolic ones give several, odd and even and not square, where the model allows. The sizes
// of the user's `samples` are tried when the first guesses fail. Rejects a model for which none is
// found, asking for --input. `before_trial` may throw, to cancel.
std::vector<WorkingShapes> FindWorkingShapes(const SourceModel& model,
                                             const Translators& translators,
                                             const TranslateOptions& options,
                                             const Translated& translated,
                                             std::span<const NamedTensors> samples,
                                             const std::function<void()>& before_trial);

}  // namespace onnxferry
