#pragma once

#include "frontend/mxnet/attrs/creation.h"
#include "runtime_check/reference.h"

namespace onnxferry::mxnet {

Tensor Progression(DType dtype, const Shape& shape, ProgressionAttrs attrs);
Tensor Linspace(const LinspaceAttrs& attrs);

// Takes 0 columns literally.
Tensor OnesOnDiagonal(const EyeAttrs& attrs);
// True on the k-th diagonal and below it.
Tensor LowerTriangle(int64_t rows, int64_t columns, int64_t k);

}  // namespace onnxferry::mxnet
