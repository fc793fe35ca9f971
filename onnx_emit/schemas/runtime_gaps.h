#pragma once

#include <string_view>

#include "core/dtype.h"

namespace onnxferry {

// Whether some ONNX Runtime from 1.26 on lacks a CPU kernel for a type that ONNX allows.
bool RuntimeLacks(std::string_view op, DType dtype);

}  // namespace onnxferry
