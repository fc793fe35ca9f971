#pragma once

#include "api/options.h"

namespace onnxferry::python {

// ONNX Runtime's Python package, or null where that is not installed. It is imported at its first
// use, which needs no GIL.
Runtime InstalledRuntime();

}  // namespace onnxferry::python
