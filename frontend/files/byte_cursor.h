#pragma once

#include <cstdint>
#include <string_view>

#include "core/error.h"

namespace onnxferry {

// Reads a little-endian binary file from front to back, and never past its end.
class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes) : bytes_(bytes) {}

  // `what` names the field, for the message about a file that ends too soon.
  std::string_view Take(std::uint64_t count, const char* what) {
    Require(count <= remaining(), "the file is cut short or damaged: expected ", count,
            " bytes of ", what, " at offset ", offset_, ", but found ", remaining());
    offset_ += count;
    return bytes_.substr(offset_ - count, count);
  }

  template <typename T>
  T Read(const char* what) {
    T value;
    Take(sizeof(T), what).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  std::size_t remaining() const { return bytes_.size() - offset_; }

 private:
  std::string_view bytes_;
  std::size_t offset_ = 0;
};

}  // namespace onnxferry
