#include "core/bytes.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "core/descriptor.h"
#include "core/error.h"
#include "core/file_watch.h"

namespace onnxferry {
namespace {

// Reading one byte may bring in the whole huge page around it.
constexpr std::size_t kHugePage = 2 << 20;
// Smaller views share their page with many others, each of which would bring it in again.
constexpr std::size_t kLeastWorthEvicting = 256 << 10;

struct Mapping {
  char* file;
  std::size_t size;
  // The huge pages that small views were last read from. Each has one place here.
  std::array<std::size_t, 3> kept_pages{};

  void operator()(void* /*file*/) const {
    NoteUnmapping(file);
    munmap(file, size);
  }

  void EvictPages(std::size_t first, std::size_t last) const {
    const std::size_t begin = first * kHugePage;
    madvise(file + begin, std::min((last + 1) * kHugePage, size) - begin, MADV_DONTNEED);
  }

  void Keep(std::size_t page) {
    const std::size_t displaced =
        std::atomic_ref(kept_pages[page % kept_pages.size()]).exchange(page);
    if (displaced != page) EvictPages(displaced, displaced);
  }
};

}  // namespace

Bytes Bytes::Map(const std::filesystem::path& path) {
  auto require = [&](bool succeeded) {
    if (succeeded) return;
    const std::string reason = std::generic_category().message(errno);
    Reject(path.string(), ": ", reason);
  };
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  require(file.is_open());
  struct stat status{};
  require(fstat(file.get(), &status) == 0);
  Require(S_ISREG(status.st_mode), path.string(), ": not a regular file");

  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return {};
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  require(data != MAP_FAILED);
  NoteMapped(data, path, status);
  return {{static_cast<const char*>(data), size},
          std::shared_ptr<void>(data, Mapping{static_cast<char*>(data), size})};
}

Bytes Bytes::Own(std::string buffer) {
  auto owner = std::make_shared<const std::string>(std::move(buffer));
  return {*owner, owner};
}

void Bytes::Evict() const {
  Mapping* mapping = std::get_deleter<Mapping>(owner);
  if (!mapping) return;
  const std::size_t offset = view.data() - mapping->file;
  if (offset >= mapping->size) return;
  if (view.size() < kLeastWorthEvicting) return mapping->Keep(offset / kHugePage);
  mapping->EvictPages(offset / kHugePage, (offset + view.size() - 1) / kHugePage);
}

std::shared_ptr<const void> Bytes::Lease() const {
  if (view.size() >= kLeastWorthEvicting) {
    return {owner.get(), [bytes = *this](const void*) { bytes.Evict(); }};
  }
  Evict();  // It makes room for this view's page.
  return owner;
}

}  // namespace onnxferry
