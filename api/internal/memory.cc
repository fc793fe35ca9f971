#include "api/internal/memory.h"

#include <algorithm>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

#include "absl/strings/str_format.h"

namespace onnxferry {
namespace {

// The check holds a value as the source computes it, and on both of the file's tracks.
constexpr double kCopies = 3;

// Where a container shows its limit, under each version of control groups.
constexpr const char* kContainerLimits[] = {"/sys/fs/cgroup/memory.max",
                                            "/sys/fs/cgroup/memory/memory.limit_in_bytes"};

double MemoryLimit() {
  double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (rlimit own{}; getrlimit(RLIMIT_AS, &own) == 0) limit = std::min<double>(limit, own.rlim_cur);
  for (const char* path : kContainerLimits) {
    if (double bytes = 0; std::ifstream(path) >> bytes) limit = std::min(limit, bytes);
  }
  return limit;
}

}  // namespace

std::string WhyCheckDoesNotFit(double peak_bytes) {
  const double needed = kCopies * peak_bytes;
  const double limit = MemoryLimit();
  if (needed <= limit) return "";
  return absl::StrFormat("needs about %.1f GB of memory, and there are %.1f GB", needed / 1e9,
                         limit / 1e9);
}

}  // namespace onnxferry
