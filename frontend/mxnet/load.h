#pragma once

// From MXNet's files to a source model. Call Load, replace the graph's outputs if the user chose
// others, and then call PrepareForInference.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/bytes.h"
#include "frontend/source_model.h"

namespace onnxferry::mxnet {

struct LoadOptions {
  // Overrides the weights that would be found beside the graph.
  std::optional<std::filesystem::path> params;
  // Where there are no weights, leaves the parameters without data instead of rejecting the model.
  bool weights_optional = false;
};

// `model` is a symbol file, a params file, their common prefix, a folder or an archive.
SourceModel Load(const std::filesystem::path& model, const LoadOptions& options = {});

// Without `params`, the parameters have no data.
SourceModel LoadFromMemory(std::string_view symbol_json, const std::optional<Bytes>& params,
                           bool weights_optional = true);

// Cuts the labels, drops the heads that only training needs, and makes the outputs' names unique.
// A loss operator keeps its node and loses its label input. Rejects the model if the outputs need
// a parameter that its params file lacks.
void PrepareForInference(SourceModel& model);

// A model of one operator, given by its name or an alias, ready for inference. Its inputs are
// nodes 0 to `input_count` - 1, named input0, input1 and so on, and its outputs are all that MXNet
// shows. The attributes may include the graph's `is_np_shape` and `mxnet_version`.
SourceModel OneOperatorModel(std::string_view op, Attributes attributes, int input_count);

const Framework& TheFramework();

}  // namespace onnxferry::mxnet
