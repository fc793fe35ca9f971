#pragma once

// Operators that the user writes in Python. onnxferry/ops.py gives their Values a NumPy-like face.

#include <pybind11/pybind11.h>

#include "api/options.h"

namespace onnxferry::python {

// Each function takes a list of inputs and a dict of attributes, and gives a list. `reference` may
// be None.
void AddOperator(Options& options, const std::string& op, const pybind11::object& translate,
                 const pybind11::object& reference = pybind11::none(), int agreement = 0);

void BindTranslation(pybind11::module_& module);

}  // namespace onnxferry::python
