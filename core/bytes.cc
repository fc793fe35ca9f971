#include "core/bytes.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "core/error.h"

namespace onnxferry {
namespace {

constexpr std::size_t kLeastWorthEvicting = 256 << 10;

struct Unmap {
  std::size_t size;

  void operator()(void* mapped) const { munmap(mapped, size); }
};

}  // namespace

Bytes Bytes::Map(const std::filesystem::path& path) {
  auto require = [&](bool succeeded) {
    if (!succeeded) Reject(path.string(), ": ", std::generic_category().message(errno));
  };
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  require(file >= 0);
  const absl::Cleanup close_file = [file] { close(file); };
  struct stat status{};
  require(fstat(file, &status) == 0);
  Require(S_ISREG(status.st_mode), path.string(), ": not a regular file");

  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return {};
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  require(data != MAP_FAILED);
  return {{static_cast<const char*>(data), size}, std::shared_ptr<void>(data, Unmap{size})};
}

Bytes Bytes::Own(std::string buffer) {
  auto owner = std::make_shared<const std::string>(std::move(buffer));
  return {*owner, owner};
}

void Bytes::Evict() const {
  const Unmap* mapping = std::get_deleter<Unmap>(owner);
  if (!mapping || view.size() < kLeastWorthEvicting) return;
  // Reading one byte may have brought in the whole huge page around it.
  constexpr std::size_t kHugePage = 2 << 20;
  char* file = static_cast<char*>(const_cast<void*>(owner.get()));
  const std::size_t offset = view.data() - file;
  if (offset >= mapping->size) return;
  const std::size_t begin = offset / kHugePage * kHugePage;
  const std::size_t end = (offset + view.size() + kHugePage - 1) / kHugePage * kHugePage;
  madvise(file + begin, std::min(end, mapping->size) - begin, MADV_DONTNEED);
}

std::shared_ptr<const void> Bytes::Lease() const {
  if (view.size() < kLeastWorthEvicting) return owner;
  return {owner.get(), [bytes = *this](const void*) { bytes.Evict(); }};
}

}  // namespace onnxferry
