#pragma once

// How the entry points reach a framework. Each has a table in api/frontends/<framework>/.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/coverage.h"
#include "api/options.h"
#include "frontend/call.h"
#include "frontend/source_model.h"

namespace onnxferry {

struct LoadRequest {
  std::filesystem::path model;
  std::optional<std::filesystem::path> params;
  const SavedModel* in_memory = nullptr;  // Takes the place of both paths.
  bool weights_optional = false;
};

// A framework leaves null what it has no use for.
struct Frontend {
  const Framework& (*framework)() = nullptr;

  SourceModel (*load)(const LoadRequest&) = nullptr;
  // The operator under which a translator is registered that the user calls `name`. It may change
  // the nodes that are meant.
  std::string (*claim)(SourceGraph&, const std::string& name) = nullptr;
  // Finishes a loaded model, once its outputs are chosen.
  void (*prepare)(SourceModel&) = nullptr;
  // The name of a loaded model without the framework's suffixes: "net" for "net-symbol.json".
  std::string (*stem)(const SourceModel&) = nullptr;

  // Every name that `one_operator` takes.
  Strings (*operator_names)() = nullptr;
  // Its inputs are named input0, input1 and so on.
  SourceModel (*one_operator)(const std::string& op, const Attributes&, int input_count) = nullptr;

  // Every operator, as it reads if it has no passing cases.
  std::vector<CoverageRow> (*catalogue)() = nullptr;
};

std::vector<Family<Frontend>> FrontendFamilies();

const Framework& FrameworkNamed(const std::string& name);

// The frontend that reads saved models.
const Frontend& FileFrontend();

// Rejects a name that no framework has, with the nearest.
const Frontend& FrontendOfOperator(const std::string& op);

}  // namespace onnxferry
