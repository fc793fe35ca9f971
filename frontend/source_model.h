#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/source_graph.h"

namespace onnxferry {

// The values that make sense for an input, judging by the operators that consume it.
struct InputRole {
  enum class Kind : std::uint8_t {
    kReal,    // Nothing more is known.
    kPixels,  // 0 to 255.
    kIndex,   // Whole numbers from 0 to `limit` - 1.
    kLength,  // Whole numbers from 1 to `limit`.
  };
  Kind kind = Kind::kReal;
  int64_t limit = 0;
};

// The type of a node's output, where it is known.
using TypeLookup = std::function<std::optional<TensorType>(Edge)>;

// What the rest of the program needs to ask of a framework, beyond its operators.
class Framework {
 public:
  virtual ~Framework() = default;

  // The name of its folders, under which its operators are registered.
  virtual std::string name() const = 0;

  // The type that `consumer` expects of a parameter that came without weights, given the types of
  // its other inputs. A size that these do not fix is left unknown.
  virtual std::optional<TensorType> ParameterType(const SourceGraph& /*graph*/,
                                                  const SourceNode& /*consumer*/, int /*slot*/,
                                                  const TypeLookup& /*type_of*/) const {
    return std::nullopt;
  }

  virtual InputRole RoleOf(const SourceGraph& /*graph*/, int /*input*/,
                           const TypeLookup& /*type_of*/) const {
    return {};
  }

  // Whether integers given for a float input must become floats again before its consumers.
  virtual bool NeedsFloats(const SourceGraph& /*graph*/, int /*input*/) const { return false; }

  // Makes the graph compute in `dtype`, as far as that is sound.
  virtual void ConvertFloats(SourceGraph& graph, DType dtype) const = 0;

  // Why an operator that has no translator has none, and what the user can do.
  virtual std::string WhyUnsupported(const SourceNode& node) const = 0;
};

// A model ready for inference: no labels, no training heads, and outputs with unique names.
struct SourceModel {
  const Framework* framework = nullptr;
  std::string name;  // For messages: usually the path of the file that holds the graph.
  SourceGraph graph;
  std::vector<std::filesystem::path> files;     // All that was read. An export never replaces one.
  std::vector<std::string> notes;               // What was dropped or assumed, as sentences.
  std::map<std::string, std::string> metadata;  // Copied into the ONNX file.
};

}  // namespace onnxferry
