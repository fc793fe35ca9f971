#pragma once

// A source model that Python builds, and whose references are Python functions.

#include <pybind11/pybind11.h>

#include "api/options.h"

namespace onnxferry::python {

// Text stays text, and anything else becomes an array.
Attributes ToAttributes(const pybind11::dict& attrs);

// Adds the samples and references of a LiveModel.
SourceModel UseLiveModel(Options& options, pybind11::handle live);

void BindLiveModel(pybind11::module_& module);

}  // namespace onnxferry::python
