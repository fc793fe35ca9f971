#pragma once

#include "frontend/source_model.h"

namespace onnxferry::sklearn {

// scikit-learn has no file format of its own: Python reads a live estimator into a source graph.
const Framework& TheFramework();

}  // namespace onnxferry::sklearn
