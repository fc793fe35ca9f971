#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "core/bytes.h"

namespace onnxferry {

// A file that appears whole or not at all. It has no name until Commit(), so an error, a signal or
// a kill leaves nothing behind and never harms an earlier file at the destination.
class PendingFile {
 public:
  explicit PendingFile(const std::filesystem::path& destination);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  void Append(std::string_view bytes);
  // What has been appended so far, as the file system holds it.
  Bytes Map() const;
  // Puts the file on the disk, and then in place: at the destination, or at another path in the
  // same folder.
  void Commit() { CommitAs(destination_); }
  void CommitAs(const std::filesystem::path& path);

 private:
  void Check(bool succeeded) const;
  std::filesystem::path DescriptorPath() const;

  std::filesystem::path destination_;
  std::filesystem::path temporary_;  // Empty while the file has no name.
  int file_ = -1;
  long size_ = 0;
};

// Replaces the file at `path`, all or nothing.
void WriteFile(const std::filesystem::path& path, std::string_view bytes);

// Rejects a destination that is one of `in_use`, under any name.
void RequireNotAmong(const std::filesystem::path& destination,
                     const std::vector<std::filesystem::path>& in_use);

}  // namespace onnxferry
