#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/onnx_model.h"
#include "runtime_check/check/check.h"
#include "translators/translate.h"

namespace onnxferry {

// The three ways in which a call fails through no fault of its own.
inline constexpr absl::StatusCode kBadInput = absl::StatusCode::kInvalidArgument;
inline constexpr absl::StatusCode kUnsupported = absl::StatusCode::kUnimplemented;
inline constexpr absl::StatusCode kCheckFailed = absl::StatusCode::kDataLoss;

// An operator of the source model.
struct Layer {
  int id = 0;  // Its position in the model's file.
  std::string name;
  std::string op;
  std::vector<TensorType> outputs;  // Empty at or after a blocker.
};

// How far Options::dtype or Options::fast_int8 moves one output from that of the unconverted model.
struct Deviation {
  std::string output;
  double largest_difference = 0;
  double largest_value = 0;
};

// What a call found, as far as it came.
struct Report {
  absl::Status status;
  std::string model;

  std::filesystem::path file;           // Empty unless one was written or checked.
  std::filesystem::path external_data;  // Empty unless the weights are in a second file.
  int64_t file_bytes = 0;               // Of both.
  int opset = 0;

  std::vector<OnnxValueInfo> inputs;
  std::vector<OnnxValueInfo> outputs;
  std::vector<Layer> layers;
  int64_t weight_count = 0;       // Elements, of the weights that were loaded and are needed.
  std::vector<Blocker> blockers;  // Their `node` is the id of a Layer.
  Strings notes;                  // What was dropped or assumed.

  std::optional<CheckResult> check;
  std::vector<Deviation> deviations;
};

enum class Format : std::uint8_t { kText, kMarkdown, kJson, kHtml };

// The text is a short summary; the others hold everything. HTML is one self-contained page.
std::string Render(const Report& report, Format format);

// A table of the layers and their shapes, as text.
std::string RenderLayers(const Report& report);

}  // namespace onnxferry
