#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace onnxferry {

// Read-only bytes, and whatever keeps them alive: a mapped file or a buffer.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;

  // Rejects a file that cannot be read, naming it.
  static Bytes Map(const std::filesystem::path& path);
  static Bytes Own(std::string buffer);
};

}  // namespace onnxferry
