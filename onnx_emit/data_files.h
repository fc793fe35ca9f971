#pragma once

// The files of weights beside a model. Each is named after its content, so the new one can land
// while the model in place still has its own.

#include <cstdint>
#include <filesystem>

#include "core/pending_file.h"

namespace onnxferry {

// "net.onnx.0123456789abcdef.data"
std::filesystem::path DataFileOf(const std::filesystem::path& model, std::uint64_t hash);

// Puts the weights in place, if there are any, and then the model. Removes the model's other data
// files, unless an ONNX file in the folder, such as a copy of the earlier model, still names them.
void CommitWithData(PendingFile& model, PendingFile* data, const std::filesystem::path& data_path);

}  // namespace onnxferry
