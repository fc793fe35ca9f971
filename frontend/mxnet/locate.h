#pragma once

// Finds a model's graph and weights, starting from whatever the user names.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "frontend/mxnet/model_file.h"
#include "frontend/source_graph.h"

namespace onnxferry::mxnet {

struct Checkpoint {
  ModelFile symbol;
  SourceGraph graph;
  std::optional<ModelFile> params;
  ModelFiles neighbours;  // Everything that was found with the graph.
  std::vector<std::string> notes;
};

// `params` overrides the weights that would be found.
Checkpoint Locate(const std::filesystem::path& model,
                  const std::optional<std::filesystem::path>& params);

// "net" for net-symbol.json or net.json.
std::string PrefixOf(const ModelFile& symbol);

}  // namespace onnxferry::mxnet
