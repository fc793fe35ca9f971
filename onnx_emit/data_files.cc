#include "onnx_emit/data_files.h"

#include <cerrno>
#include <chrono>
#include <cstring>
#include <system_error>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "core/error.h"
#include "core/file_watch.h"
#include "onnx_emit/writer.h"

namespace onnxferry {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

template <typename Predicate>
std::vector<fs::path> FilesBeside(const fs::path& model, const Predicate& wanted) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(model.parent_path(), error); entry != fs::end(entry);
       entry.increment(error)) {
    if (entry->is_regular_file(error) && wanted(entry->path())) files.push_back(entry->path());
  }
  return files;
}

std::vector<fs::path> DataFilesOf(const fs::path& model) {
  return FilesBeside(model, [&](const fs::path& file) {
    const std::string dotted_hash = file.stem().extension();
    std::uint64_t hash = 0;
    return !dotted_hash.empty() && absl::SimpleHexAtoi(dotted_hash.substr(1), &hash) &&
           file == DataFileOf(model, hash);
  });
}

// A file that cannot be read may name anything.
bool MayName(const fs::path& file, const std::string& name) {
  bool found = false;
  try {
    WatchingFiles([&] {
      const Bytes bytes = Bytes::Map(file);
      found = bytes.view.starts_with(kFirstOnnxByte) &&
              memmem(bytes.view.data(), bytes.view.size(), name.data(), name.size());
    });
  } catch (const Error&) {
    std::error_code unknown;
    return fs::exists(file, unknown);
  }
  return found;
}

void RemoveUnusedData(const fs::path& model) {
  for (const fs::path& data : DataFilesOf(model)) {
    const auto uses_data = [&](const fs::path& file) {
      return !TemporaryName::Matches(file) && MayName(file, data.filename());
    };
    // The model is asked again last, for an export that went on without the lock.
    if (uses_data(model) || !FilesBeside(model, uses_data).empty() || uses_data(model)) continue;
    std::error_code stays;
    fs::remove(data, stays);
  }
}

// Not open if there is no lock to be had. The wait is bounded, since our own caller may hold it,
// as under `flock FOLDER onnxferry`.
Descriptor Lock(const fs::path& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const auto deadline = std::chrono::steady_clock::now() + 10s;
  while (flock(folder.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK || std::chrono::steady_clock::now() > deadline) return Descriptor();
    std::this_thread::sleep_for(5ms);
  }
  return folder;
}

}  // namespace

fs::path DataFileOf(const fs::path& model, std::uint64_t hash) {
  return absl::StrCat(model.string(), ".", absl::Hex(hash, absl::kZeroPad16), ".data");
}

void CommitWithData(PendingFile& model, PendingFile* data, const fs::path& data_path) {
  if (!data && DataFilesOf(model.destination()).empty()) return model.Commit();
  if (data) data->Sync();
  model.Sync();
  // Another export would take the new weights for unused until their model has landed.
  const Descriptor lock = Lock(model.destination().parent_path());
  const Uninterrupted uninterrupted;
  // If the model fails to land, it is the new weights that go.
  const absl::Cleanup tidy = [&] {
    if (lock.is_open()) RemoveUnusedData(model.destination());
  };
  if (data) data->CommitAs(data_path);
  model.Commit();
}

}  // namespace onnxferry
