#pragma once

// A source model that Python builds, and whose references are Python functions.

#include <pybind11/pybind11.h>

#include "frontend/source_graph.h"

namespace onnxferry::python {

// Text stays text, and anything else becomes an array.
Attributes ToAttributes(const pybind11::dict& attrs);

void BindLiveModel(pybind11::module_& module);

}  // namespace onnxferry::python
