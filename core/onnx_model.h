#pragma once

// An ONNX model as plain data, free of protobuf: what the writer takes and the reader gives.

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/error.h"
#include "core/tensor.h"

namespace onnxferry {

inline constexpr std::string_view kMlDomain = "ai.onnx.ml";

struct OnnxGraph;

using Floats = std::vector<float>;
using Strings = std::vector<std::string>;
using OnnxAttribute = std::variant<int64_t, float, std::string, Ints, Floats, Strings, Tensor,
                                   std::shared_ptr<const OnnxGraph>>;
using OnnxAttributes = std::vector<std::pair<std::string, OnnxAttribute>>;

struct OnnxNode {
  std::string op;
  std::string domain;  // Empty for ai.onnx.
  std::string name;
  Strings inputs;  // An empty name is an optional input or output that is left out.
  Strings outputs;
  OnnxAttributes attributes;

  // The attribute, or null if the node has none of that name.
  template <typename T>
  const T* Find(std::string_view attribute) const {
    for (const auto& [key, value] : attributes) {
      if (key != attribute) continue;
      if (const T* typed = std::get_if<T>(&value)) return typed;
      Reject("attribute ", key, " of ", op, " has the wrong type");
    }
    return nullptr;
  }
  template <typename T>
  const T& Get(std::string_view attribute) const {
    const T* found = Find<T>(attribute);
    if (!found) Reject(op, " needs the attribute ", std::string(attribute));
    return *found;
  }
  template <typename T>
  T Get(std::string_view attribute, const T& fallback) const {
    const T* found = Find<T>(attribute);
    return found ? *found : fallback;
  }
};

struct OnnxValueInfo {
  std::string name;
  TensorType type;
  bool has_shape = true;  // False where not even the rank is declared.
};

struct OnnxInitializer {
  std::string name;
  LazyTensor tensor;
};

struct OnnxGraph {
  std::string name;
  std::vector<OnnxValueInfo> inputs;  // Without those that an initializer supplies.
  std::vector<OnnxValueInfo> outputs;
  std::vector<OnnxInitializer> initializers;
  std::vector<OnnxNode> nodes;  // Producers come before their consumers.
};

struct Opsets {
  int standard = 0;
  int ml = 0;  // 0 if the model does not use ai.onnx.ml.
};

struct OnnxModel {
  OnnxGraph graph;
  Opsets opsets;
  std::map<std::string, std::string> metadata;
};

}  // namespace onnxferry
