#pragma once

#include <span>
#include <string>

#include "core/tensor.h"

namespace onnxferry::kernels {

// NumPy's einsum. The operands have one dtype, which the result keeps.
Tensor Einsum(const std::string& equation, std::span<const Tensor> operands);

}  // namespace onnxferry::kernels
