#pragma once

// NumPy's file of one array.

#include <string>
#include <string_view>

#include "core/bytes.h"
#include "core/tensor.h"

namespace onnxferry {

bool IsNpy(std::string_view file);

// Checks the header and the size at once, and reads the elements when they are asked for.
LazyTensor ParseNpy(const Bytes& file);

// NumPy has no bfloat16, so such a tensor is written as float32.
std::string SerializeNpy(const Tensor& tensor);

}  // namespace onnxferry
