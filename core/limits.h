#pragma once

// What stops a file from taking all of the machine's memory or time. docs/limits.md states the
// limits.

#include <cstdint>
#include <stdexcept>
#include <string>

#include "core/error.h"

namespace onnxferry {

// Ends the whole command. It is no `Error`, which code catches to carry on with another node,
// other sizes or another sample: each such attempt would cost as much again.
class PastLimit : public std::runtime_error {
 public:
  template <typename... Parts>
  explicit PastLimit(const Parts&... reason) : std::runtime_error(absl::StrCat(reason...)) {}
};

// A shape past the limit on elements. That alone has cost nothing, so other sizes may be tried.
class TooManyElements : public Error {
 public:
  explicit TooManyElements(const std::string& reason) : Error(Kind::kBadInput, reason) {}
};

// For use in a catch block: throws again, with `context` in front of the reason of any of our
// exceptions. A failed allocation becomes a `PastLimit`.
[[noreturn]] void RethrowWithin(const std::string& context);

// The bytes of memory that the machine, its container and `ulimit -v` allow this process.
std::int64_t MemoryLimit();

}  // namespace onnxferry
