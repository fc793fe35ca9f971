#include "core/pending_file.h"

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"

namespace onnxferry {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kReadWriteForAll = 0666;  // Less the umask.
constexpr char kDescriptors[] = "/proc/self/fd/";

fs::path TemporaryBeside(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / absl::StrCat(".onnxferry-", absl::Hex(random()), absl::Hex(random()));
}

}  // namespace

PendingFile::PendingFile(const fs::path& destination) {
  // Resolving links replaces the file that a link points to, and not the link.
  std::error_code error;
  destination_ = fs::weakly_canonical(fs::absolute(destination, error), error);
  Require(!error, "cannot write ", destination.string(), ": ", error.message());
  const fs::file_status existing = fs::status(destination_, error);
  Require(!fs::exists(existing) || fs::is_regular_file(existing), "cannot write ",
          destination.string(), ": it exists and is not a regular file");

  // An unnamed file is reached through /proc, which a bare chroot lacks. Network and overlay file
  // systems may have no unnamed files.
  if (fs::exists(kDescriptors, error)) {
    file_ =
        open(destination_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, kReadWriteForAll);
  }
  if (file_ < 0) {
    temporary_ = TemporaryBeside(destination_);
    file_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, kReadWriteForAll);
  }
  Check(file_ >= 0);
  if (fs::exists(existing)) fchmod(file_, static_cast<mode_t>(existing.permissions()));
}

PendingFile::~PendingFile() {
  close(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void PendingFile::Append(std::string_view bytes) {
  constexpr long kWritebackStep = 2 << 20;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kWritebackStep - size_ % kWritebackStep);
    const ssize_t written = write(file_, part.data(), part.size());
    if (written < 0 && errno == EINTR) continue;
    Check(written >= 0);
    bytes.remove_prefix(written);
    size_ += written;
    // The disk works while we do, which leaves Commit() little to wait for.
    if (size_ % kWritebackStep == 0) {
      sync_file_range(file_, size_ - kWritebackStep, kWritebackStep, SYNC_FILE_RANGE_WRITE);
    }
  }
}

Bytes PendingFile::Map() const {
  return Bytes::Map(temporary_.empty() ? DescriptorPath() : temporary_);
}

void PendingFile::CommitAs(const fs::path& path) {
  Check(fdatasync(file_) == 0);
  if (temporary_.empty()) {  // A link cannot replace a file, so link first and then rename.
    temporary_ = TemporaryBeside(destination_);
    Check(linkat(AT_FDCWD, DescriptorPath().c_str(), AT_FDCWD, temporary_.c_str(),
                 AT_SYMLINK_FOLLOW) == 0);
  }
  Check(std::rename(temporary_.c_str(), path.c_str()) == 0);
  temporary_.clear();
}

void PendingFile::Check(bool succeeded) const {
  if (succeeded) return;
  Reject("cannot write ", destination_.string(), ": ", std::generic_category().message(errno));
}

fs::path PendingFile::DescriptorPath() const { return absl::StrCat(kDescriptors, file_); }

void WriteFile(const fs::path& path, std::string_view bytes) {
  PendingFile file(path);
  file.Append(bytes);
  file.Commit();
}

void RequireNotAmong(const fs::path& destination, const std::vector<fs::path>& in_use) {
  for (const fs::path& file : in_use) {
    std::error_code absent;
    Require(!fs::equivalent(destination, file, absent), destination.string(),
            " is a file that this command uses; write to another");
  }
}

}  // namespace onnxferry
