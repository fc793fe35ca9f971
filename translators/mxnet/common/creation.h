#pragma once

#include "frontend/mxnet/attrs/creation.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {

// MXNet converts the start and the step to the result's type first, and computes in that.
Value Progression(Builder& builder, DType dtype, const Size& count, const ProgressionAttrs& attrs);
Value Linspace(Builder& builder, const LinspaceAttrs& attrs);

// Takes 0 columns literally.
Value OnesOnDiagonal(Builder& builder, const EyeAttrs& attrs);
// True on the k-th diagonal and below it.
Value LowerTriangle(Builder& builder, const Size& rows, const Size& columns, int64_t k);

}  // namespace onnxferry::mxnet
