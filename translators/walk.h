#pragma once

#include <optional>
#include <vector>

#include "translators/translate.h"

namespace onnxferry {

// Translates a source graph whose live inputs have the given types. It starts again whenever it
// has deduced a size or needs a newer opset, until nothing changes.
class Walker {
 public:
  Walker(const SourceModel& model, const Translators& translators, const TranslateOptions& options)
      : model_(model), translators_(translators), options_(options) {}

  Translated Run(const std::vector<TensorType>& inputs) const { return Settle(inputs, false); }

  // Stops at the first node that its operands do not fit.
  Translated Try(const std::vector<TensorType>& inputs) const { return Settle(inputs, true); }

 private:
  Translated Settle(const std::vector<TensorType>& inputs, bool stop_early) const;

  const SourceModel& model_;
  const Translators& translators_;
  const TranslateOptions& options_;
};

// The id of the first node that its operands do not fit. The later, the better the inputs were.
std::optional<int> FirstMisfit(const Translated& translated);

// How many ONNX nodes it made, which is what a translation costs.
int64_t NodesMade(const Translated& translated);

}  // namespace onnxferry
