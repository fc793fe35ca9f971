#include "core/bytes.h"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "core/error.h"

namespace onnxferry {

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
  return {{static_cast<const char*>(data), size},
          std::shared_ptr<void>(data, [size](void* mapped) { munmap(mapped, size); })};
}

Bytes Bytes::Own(std::string buffer) {
  auto owner = std::make_shared<const std::string>(std::move(buffer));
  return {*owner, owner};
}

}  // namespace onnxferry
