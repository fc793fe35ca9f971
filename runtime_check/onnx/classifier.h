#pragma once

// What the older models of ai.onnx.ml do with their scores.

#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {

// The input as a float64 matrix. A vector is one row.
Tensor FeatureRows(const OpCall& call);

// Applies the node's post_transform to a float64 matrix, and gives float32.
Tensor PostTransformed(const OpCall& call, const Tensor& scores);

// The node's classlabels_strings, or else its integer labels, which go by `ints_attribute`.
Tensor ClassLabels(const OpCall& call, std::string_view ints_attribute);

// The label with the largest score in each row, and the transformed scores.
Tensors Classified(const OpCall& call, const Tensor& labels, const Tensor& scores);

// One score s for two classes becomes `sum` - s and s.
Tensor ForBothClasses(const Tensor& scores, double sum);

}  // namespace onnxferry::ops
