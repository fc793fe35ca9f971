// An NPY or NPZ file. What is read must come back the same after it is written.

#include <algorithm>
#include <stdexcept>

#include "frontend/files/arrays.h"
#include "frontend/files/npy.h"
#include "tests/fuzz/harness.h"

void onnxferry::fuzz::Try(std::string_view input) {
  for (const auto& [name, read] : ParseArrays(ExactCopy(input))) {
    if (read.dtype() == kString) continue;
    const Tensor again = ParseNpy(Bytes::Own(SerializeNpy(read))).Load();
    if (again.shape() != read.shape() ||
        !std::ranges::equal(again.bytes(), read.As(again.dtype()).bytes())) {
      throw std::logic_error("the array changed");
    }
  }
}
