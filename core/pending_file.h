#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "core/descriptor.h"
#include "core/interruption.h"

namespace onnxferry {

// A file that appears whole or not at all. Until Commit() it has no name, or a hidden one on a file
// system that insists. Nothing harms an earlier file at the destination, and an error or an
// interruption leaves nothing behind.
class PendingFile {
 public:
  // As with a plain write, links are followed, and an earlier file must be writable and keeps its
  // permissions.
  explicit PendingFile(const std::filesystem::path& destination);

  // Absolute, and through no link.
  const std::filesystem::path& destination() const { return destination_; }

  void Append(std::string_view bytes);
  // What has been appended so far, as the file system holds it.
  Bytes Map() const;
  // Waits for the disk, which leaves Commit() little to do and little to fail at.
  void Sync();
  // Puts the file on the disk, and then in place: at the destination, or at another path in the
  // same folder. Both outlast a power cut.
  void Commit() { CommitAs(destination_); }
  void CommitAs(const std::filesystem::path& path);

 private:
  void Open(mode_t mode);
  bool LinkAs(const std::filesystem::path& path) const;
  void Check(bool succeeded) const;
  std::filesystem::path DescriptorPath() const;

  std::filesystem::path destination_;
  std::optional<TemporaryName> temporary_;
  Descriptor file_;  // Closed before its name goes, or NFS would keep it under another.
  std::int64_t size_ = 0;
};

// Replaces the file at `path`, all or nothing.
void WriteFile(const std::filesystem::path& path, std::string_view bytes);

// The absolute path of the file that a write to `path` reaches, whether or not it exists.
std::filesystem::path FollowLinks(const std::filesystem::path& path);

// Rejects a destination that is one of `in_use`, under any name.
void RequireNotAmong(const std::filesystem::path& destination,
                     const std::vector<std::filesystem::path>& in_use);

}  // namespace onnxferry
