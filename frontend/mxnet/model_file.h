#pragma once

// A file that may be part of a model, on the disk or inside an archive, and what its content shows
// it to be.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/bytes.h"
#include "frontend/mxnet/params.h"

namespace onnxferry::mxnet {

struct ModelFile {
  enum class Kind : std::uint8_t { kSymbol, kParams, kArchive, kOther };

  std::filesystem::path path;     // A member's path continues its archive's.
  std::filesystem::path on_disk;  // The file itself, or the outermost archive.
  std::optional<Bytes> member;

  static ModelFile At(const std::filesystem::path& path) { return {path, path}; }

  std::string name() const { return path.filename().string(); }
  Bytes Read() const { return member ? *member : Bytes::Map(path); }
  // A file that cannot be read is kOther.
  Kind kind() const;
  // Rejects a file of another kind, saying what it is instead.
  void RequireKind(Kind wanted) const;
  Params ReadParams() const;
};
using ModelFiles = std::vector<ModelFile>;

// The files of a folder, and of the folders in it down to `depth` levels, sorted. Hidden ones are
// left out.
ModelFiles FilesIn(const std::filesystem::path& folder, int depth);

// The files of an archive, likewise. `budget` is as for Unpack.
ModelFiles MembersOf(const ModelFile& archive, std::int64_t& budget);

// Says what the files are, given that none is a graph, and what the user can do.
[[noreturn]] void RejectGraphless(const std::filesystem::path& model, const ModelFiles& files);

// How to mend weights that Gluon's `save_parameters` wrote, if it wrote these.
std::optional<std::string> GluonWeightsAdvice(const Params& params);

}  // namespace onnxferry::mxnet
