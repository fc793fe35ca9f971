#include "core/pending_file.h"

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <tuple>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"

namespace onnxferry {
namespace {

namespace fs = std::filesystem;

constexpr char kDescriptors[] = "/proc/self/fd/";

// Some folders can be written but not opened, and some file systems cannot sync one.
bool SyncFolder(const fs::path& path) {
  const Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return !folder.is_open() || fsync(folder.get()) == 0 || errno != EIO;
}

}  // namespace

PendingFile::PendingFile(const fs::path& destination) : destination_(FollowLinks(destination)) {
  struct stat earlier{};
  if (stat(destination_.c_str(), &earlier) != 0) {
    Check(errno == ENOENT);
    Open(DEFFILEMODE);
    return;
  }
  Require(S_ISREG(earlier.st_mode), "cannot write ", destination.string(),
          ": it exists and is not a regular file");
  Check(faccessat(AT_FDCWD, destination_.c_str(), W_OK, AT_EACCESS) == 0);
  Open(S_IRUSR | S_IWUSR);
  // Each may fail: only root can give a file away, and not every file system has permissions.
  std::ignore = fchown(file_.get(), -1, earlier.st_gid);
  std::ignore = fchown(file_.get(), earlier.st_uid, -1);
  fchmod(file_.get(), earlier.st_mode & ACCESSPERMS);
}

void PendingFile::Open(mode_t mode) {
  const fs::path folder = destination_.parent_path();
  // An unnamed file is reached through /proc, which a bare chroot lacks. Network and overlay file
  // systems may have no unnamed files.
  if (access(kDescriptors, F_OK) == 0) {
    file_ = Descriptor(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
    if (file_.is_open()) return;
  }
  const Uninterrupted uninterrupted;
  const fs::path& name = temporary_.emplace(folder).path();
  file_ = Descriptor(open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
  Check(file_.is_open());
}

void PendingFile::Append(std::string_view bytes) {
  constexpr std::int64_t kWritebackStep = 2 << 20;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kWritebackStep - size_ % kWritebackStep);
    const ssize_t written = TEMP_FAILURE_RETRY(write(file_.get(), part.data(), part.size()));
    Check(written >= 0);
    bytes.remove_prefix(written);
    size_ += written;
    // The disk works while we do, which leaves Sync() little to wait for.
    if (size_ % kWritebackStep == 0) {
      sync_file_range(file_.get(), size_ - kWritebackStep, kWritebackStep, SYNC_FILE_RANGE_WRITE);
    }
  }
}

Bytes PendingFile::Map() const {
  return Bytes::Map(temporary_ ? temporary_->path() : DescriptorPath());
}

void PendingFile::Sync() { Check(fsync(file_.get()) == 0); }

void PendingFile::CommitAs(const fs::path& path) {
  Sync();
  const Uninterrupted uninterrupted;
  if (!temporary_ && !LinkAs(path)) {
    // A link cannot replace a file, but a rename can.
    Check(errno == EEXIST);
    Check(LinkAs(temporary_.emplace(path.parent_path()).path()));
  }
  if (temporary_) Check(std::rename(temporary_->path().c_str(), path.c_str()) == 0);
  temporary_.reset();
  Check(SyncFolder(path.parent_path()));
}

bool PendingFile::LinkAs(const fs::path& path) const {
  return linkat(AT_FDCWD, DescriptorPath().c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

void PendingFile::Check(bool succeeded) const {
  if (succeeded) return;
  const std::string reason = std::generic_category().message(errno);
  Reject("cannot write ", destination_.string(), ": ", reason);
}

fs::path PendingFile::DescriptorPath() const { return absl::StrCat(kDescriptors, file_.get()); }

void WriteFile(const fs::path& path, std::string_view bytes) {
  PendingFile file(path);
  file.Append(bytes);
  file.Commit();
}

fs::path FollowLinks(const fs::path& path) {
  fs::path file = fs::absolute(path);
  // weakly_canonical stops at a link to nothing. Asking whether a circle of links exists throws.
  while (fs::is_symlink(file) && !fs::exists(file)) file = file.parent_path() / read_symlink(file);
  return fs::weakly_canonical(file);
}

void RequireNotAmong(const fs::path& destination, const std::vector<fs::path>& in_use) {
  for (const fs::path& file : in_use) {
    std::error_code absent;
    Require(!fs::equivalent(destination, file, absent), destination.string(),
            " is one of the inputs; write to another file");
  }
}

}  // namespace onnxferry
