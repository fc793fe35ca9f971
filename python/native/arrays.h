#pragma once

// Between NumPy's arrays and tensors.

#include <string>

#include <pybind11/pybind11.h>

#include "core/tensor.h"

namespace onnxferry::python {

// As UTF-8, in which Python's escapes for other bytes are those bytes again.
std::string Encoded(const pybind11::str& text);

// Takes whatever numpy.asarray does, and shares its elements if they are in order. The tensor may
// be used and dropped without the GIL.
Tensor ToTensor(pybind11::handle array_like);
NamedTensors ToTensors(const pybind11::dict& arrays);

DType ToDType(const std::string& name);

pybind11::object ToArray(const Tensor& tensor);

}  // namespace onnxferry::python
