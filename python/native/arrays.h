#pragma once

// Between NumPy's arrays and tensors.

#include <pybind11/pybind11.h>

#include "core/tensor.h"

namespace onnxferry::python {

// Takes whatever numpy.asarray does, and shares its elements if they are in order. The tensor may
// be used and dropped without the GIL.
Tensor ToTensor(pybind11::handle array_like);
NamedTensors ToTensors(const pybind11::dict& arrays);

DType ToDType(const std::string& name);

pybind11::object ToArray(const Tensor& tensor);

}  // namespace onnxferry::python
