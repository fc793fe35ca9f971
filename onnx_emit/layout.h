#pragma once

#include <string>
#include <vector>

#include "core/onnx_model.h"
#include "onnx_emit/value.h"

namespace onnxferry {

struct NamedValue {
  std::string name;
  Value value;
};

struct Layout {
  OnnxModel model;
  Strings labels;  // The name that each labelled value got. Empty if the model does not need it.
};

// Orders and names what the outputs need. Inputs keep their names, and so do outputs where that is
// possible. Each of `labels` suggests a name for a value inside.
Layout LayOut(const Values& inputs, const std::vector<NamedValue>& outputs,
              const std::vector<NamedValue>& labels);

}  // namespace onnxferry
