#include "core/limits.h"

#include <algorithm>
#include <fstream>
#include <new>

#include <sys/resource.h>
#include <unistd.h>

namespace onnxferry {
namespace {

// Where a container shows its limit, under each version of control groups.
constexpr const char* kContainerLimits[] = {"/sys/fs/cgroup/memory.max",
                                            "/sys/fs/cgroup/memory/memory.limit_in_bytes"};

}  // namespace

void RethrowWithin(const std::string& context) {
  try {
    throw;
  } catch (const TooManyElements& error) {
    throw TooManyElements(error.Within(context).what());
  } catch (const Error& error) {
    throw error.Within(context);
  } catch (const PastLimit& error) {
    throw PastLimit(context, ": ", error.what());
  } catch (const std::bad_alloc&) {
    throw PastLimit(context, ": it needs more memory than there is");
  }
}

std::int64_t MemoryLimit() {
  std::uint64_t limit = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (rlimit own{}; getrlimit(RLIMIT_AS, &own) == 0) limit = std::min(limit, own.rlim_cur);
  for (const char* path : kContainerLimits) {
    if (std::uint64_t bytes = 0; std::ifstream(path) >> bytes) limit = std::min(limit, bytes);
  }
  return static_cast<std::int64_t>(limit);
}

}  // namespace onnxferry
