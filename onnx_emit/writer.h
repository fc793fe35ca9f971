#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/bytes.h"
#include "core/onnx_model.h"
#include "core/pending_file.h"

namespace onnxferry {

// Protobuf cannot read a message of 2 GiB or more.
inline constexpr int64_t kMaxEmbeddedBytes = (int64_t{1} << 31) - 1;

// The tag of `ir_version`, a field that every writer of ONNX puts first.
inline constexpr char kFirstOnnxByte = 0x08;

// A model that ONNX's checker has passed, written beside its destination but not yet in place.
// Weights are loaded one at a time, and the same model always gives the same bytes.
class PendingModel {
 public:
  // A model of more than `max_embedded_bytes` keeps its weights, if it has any, in a second file.
  PendingModel(const OnnxModel& model, const std::filesystem::path& destination,
               int64_t max_embedded_bytes = kMaxEmbeddedBytes);

  Bytes Map() const { return model_file_.Map(); }
  Bytes MapExternalData() const;
  // Empty if the weights are in the model's own file.
  const std::filesystem::path& external_data_path() const { return data_path_; }

  // The weights land first, so the model in place always has its own. Those of the earlier model
  // go last.
  void Commit();

 private:
  PendingFile model_file_;
  std::optional<PendingFile> data_file_;
  std::filesystem::path data_path_;
};

// The same bytes, in memory. Refuses a model that needs external data.
std::string Serialize(const OnnxModel& model);

}  // namespace onnxferry
