#pragma once

#include <pybind11/pybind11.h>

namespace onnxferry::python {

// The class Options, from the plain values that onnxferry/_options.py gives.
void BindOptions(pybind11::module_& module);

}  // namespace onnxferry::python
