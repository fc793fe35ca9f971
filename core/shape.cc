#include "core/shape.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/error.h"
#include "core/limits.h"

namespace onnxferry {

int64_t NumElements(std::span<const int64_t> shape) {
  Require(shape.size() <= kMaxRank, "rank ", shape.size(), " is past the limit of ", kMaxRank);
  // Zeros are left out of the bound, so that no product of a subset of the sizes overflows.
  int64_t bound = 1;
  for (int64_t size : shape) {
    if (size < 0) Reject("shape [", absl::StrJoin(shape, ","), "] has a negative size");
    if (size > kMaxElements / bound) {
      throw TooManyElements(absl::StrCat("shape [", absl::StrJoin(shape, ","),
                                         "] is past the limit of ", kMaxElements,
                                         " elements in one tensor"));
    }
    bound *= std::max<int64_t>(size, 1);
  }
  return std::ranges::find(shape, 0) == shape.end() ? bound : 0;
}

std::string ToString(const Shape& shape) { return "[" + absl::StrJoin(shape, ",") + "]"; }

std::string ToString(const Dims& dims) {
  auto append = [](std::string* text, const Dim& dim) {
    *text += dim.known() ? std::to_string(dim.size) : dim.symbol.empty() ? "?" : dim.symbol;
  };
  return "[" + absl::StrJoin(dims, ",", append) + "]";
}

std::string ToString(const TensorType& type) { return ToString(type.dtype) + ToString(type.dims); }

}  // namespace onnxferry
