#include "api/internal/memory.h"

#include "absl/strings/str_format.h"
#include "core/limits.h"

namespace onnxferry {
namespace {

// The check holds a value as the source computes it, and on both of the file's tracks.
constexpr double kCopies = 3;

}  // namespace

std::string WhyCheckDoesNotFit(double peak_bytes) {
  const double needed = kCopies * peak_bytes;
  const double limit = MemoryLimit();
  if (needed <= limit) return "";
  return absl::StrFormat("needs about %.1f GB of memory, and there are %.1f GB", needed / 1e9,
                         limit / 1e9);
}

}  // namespace onnxferry
