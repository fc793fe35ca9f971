#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/options.h"
#include "api/report.h"

namespace onnxferry {

// A model with the caller's options applied, and all that is needed to translate and to run it.
struct Source {
  SourceModel model;
  std::string stem;                        // For naming an export.
  std::optional<SourceGraph> unconverted;  // As it was before Options::dtype and fast_int8.
  std::vector<NamedTensors> samples;       // One array for each live input, of its type.
  Tensors expected;                        // For the first sample, as MatchOutputs gives them.
  Translators translators;
  References references;
};

enum class Weights : std::uint8_t { kRequired, kOptional };

// `file` is an ONNX model to be checked, whose inputs stand in for those that `options` leave open.
Source OpenSource(const Model& model, const Options& options, Weights weights,
                  const OnnxModel* file = nullptr);

// Computes a graph's outputs from one array for each of its live inputs.
NamedTensors RunSource(const SourceGraph& graph, const References& references,
                       const NamedTensors& sample);

TranslateOptions TranslateOptionsOf(const Options& options);

}  // namespace onnxferry
