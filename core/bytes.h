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

  // Takes a large view's pages of a mapped file out of this process's memory, with those nearby.
  // They stay readable, from the system's cache.
  void Evict() const;
  // An owner for a spell of reading, which evicts the view when it goes.
  std::shared_ptr<const void> Lease() const;
};

}  // namespace onnxferry
