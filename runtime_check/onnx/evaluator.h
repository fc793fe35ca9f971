#pragma once

// Our own implementation of ONNX. Errors name the ONNX node: an operator or element type that we
// lack is refused, and invalid operands are rejected.

#include <functional>
#include <span>
#include <string>

#include "core/onnx_model.h"

namespace onnxferry {

// Finds a value of an enclosing graph by name.
using OuterValues = std::function<Tensor(const std::string&)>;

// Gives one tensor for each of the node's outputs. An input that is left out is an undefined
// Tensor.
Tensors EvaluateNode(const OnnxNode& node, std::span<const Tensor> inputs, Opsets opsets,
                     const OuterValues& outer = nullptr);

// Gives the graph's outputs, freeing each intermediate after its last use. The feeds must fit the
// declared inputs.
NamedTensors Evaluate(const OnnxModel& model, const NamedTensors& feeds);

// The names that a node reads: its inputs, and the outer values that its subgraphs capture.
Strings NamesReadBy(const OnnxNode& node);

// Sorted. One outside ai.onnx has its domain in front: "ai.onnx.ml.Binarizer".
Strings EvaluatedOperators();

}  // namespace onnxferry
