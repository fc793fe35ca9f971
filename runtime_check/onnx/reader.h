#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "core/bytes.h"
#include "core/onnx_model.h"

namespace onnxferry {

// Opens a file of external data, given the location that the model states.
using ExternalDataOpener = std::function<Bytes(const std::string& location)>;

// Initializers stay in `bytes`, uncopied. Rejects anything that is not a well-formed model.
OnnxModel ReadOnnx(const Bytes& bytes, const ExternalDataOpener& open_external = nullptr);

// Errors name the file. External data must lie in or below the file's folder.
OnnxModel ReadOnnxFile(const std::filesystem::path& path);

}  // namespace onnxferry
