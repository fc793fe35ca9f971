#include "core/file_watch.h"

#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include <sys/mman.h>

#include "core/error.h"
#include "core/signal_handler.h"

namespace onnxferry {
namespace {

class Watch;

struct Mapping {
  Watch* watch = nullptr;
  std::filesystem::path path;
  struct stat status{};
  bool faulted = false;

  // A file that was removed or renamed over stays as it was for those who have mapped it.
  bool Changed() const {
    const auto identity = [](const struct stat& of) { return std::tie(of.st_dev, of.st_ino); };
    const auto version = [](const struct stat& of) {
      return std::tie(of.st_size, of.st_mtim.tv_sec, of.st_mtim.tv_nsec);
    };
    struct stat now{};
    return faulted || (stat(path.c_str(), &now) == 0 && identity(now) == identity(status) &&
                       version(now) != version(status));
  }
};

// By first byte, downwards, so that lower_bound finds the one around an address.
using Mappings = std::map<const void*, Mapping, std::greater<>>;

std::mutex mutex;  // Guards the mappings, and what each watch has found.
Mappings& mappings = *new Mappings;
thread_local Watch* innermost = nullptr;

// A thread that is reading a file does not hold the mutex, so its handler may take it.
bool ReplaceWithZeros(const void* address) {
  const std::lock_guard lock(mutex);
  const auto found = mappings.lower_bound(address);
  if (found == mappings.end()) return false;
  auto& [start, mapping] = *found;
  const off_t size = mapping.status.st_size;
  if (address >= static_cast<const char*>(start) + size) return false;
  mapping.faulted = true;
  return mmap(const_cast<void*>(start), size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
              -1, 0) != MAP_FAILED;
}

void OnBusError(int signal, siginfo_t* info, void* /*context*/) {
  const bool is_fault = info->si_code == BUS_ADRERR;
  if (is_fault && ReplaceWithZeros(info->si_addr)) return;
  SignalHandler::GiveBack(signal);
  if (!is_fault) raise(signal);  // A fault comes again by itself.
}

class Watch {
 public:
  Watch() = default;
  ~Watch() { innermost = outer_; }

  // Needs the mutex.
  void Release(const Mapping& mapping) {
    if (mapping.Changed()) changed_ = mapping.path;
  }

  void Finish() {
    const std::lock_guard lock(mutex);
    std::erase_if(mappings, [&](const auto& entry) {
      if (entry.second.watch == this) Release(entry.second);
      return entry.second.watch == this;
    });
    Require(changed_.empty(), changed_.string(),
            ": the file changed or became unreadable while it was in use; try again once nothing "
            "writes to it");
  }

 private:
  SignalHandler handler_{SIGBUS, OnBusError, SignalHandler::When::kAlways};
  Watch* outer_ = std::exchange(innermost, this);
  std::filesystem::path changed_;
};

}  // namespace

void WatchingFiles(const std::function<void()>& work) {
  Watch watch;
  try {
    work();
  } catch (...) {
    watch.Finish();
    throw;
  }
  watch.Finish();
}

void FinishReading() {
  if (innermost) innermost->Finish();
}

Bytes ReadFile(const std::filesystem::path& path) {
  std::string copy;
  WatchingFiles([&] { copy = Bytes::Map(path).view; });
  return Bytes::Own(std::move(copy));
}

void NoteMapped(const void* mapping, const std::filesystem::path& path, const struct stat& status) {
  if (!innermost) return;
  const std::lock_guard lock(mutex);
  mappings[mapping] = {innermost, path, status};
}

void NoteUnmapping(const void* mapping) {
  const std::lock_guard lock(mutex);
  if (const auto entry = mappings.extract(mapping)) entry.mapped().watch->Release(entry.mapped());
}

}  // namespace onnxferry
