#pragma once

// What ONNX's own operator schemas say. This header keeps them, and protobuf, out of other files.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnx_emit/graph.h"

namespace onnxferry {

inline constexpr int kNewestMlOpset = 5;

// The opset that first had this version of the operator, in the operator's own domain.
int SinceVersion(std::string_view op, int opset);

// The operands that share the operator's main type parameter, which is "T" in most schemas.
struct MainType {
  std::vector<int> inputs;
  std::vector<int> outputs;
};
MainType MainTypeOf(const Node& node, int opset);
bool SchemaAllows(std::string_view op, int opset, DType main_type);

// Sets the dtype of each output, and its shape if `shapes` is empty. A size that ONNX cannot tell
// is kUnknownSize. Rejects operands that ONNX rejects.
void InferOutputs(Node& node, int opset, const std::vector<Sizes>& shapes);

}  // namespace onnxferry
