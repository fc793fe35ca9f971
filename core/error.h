#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "absl/strings/str_cat.h"

namespace onnxferry {

// The one exception that our code throws. The public interfaces turn it into a status.
class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    kBadInput,     // The source framework would not accept this either.
    kUnsupported,  // The input is valid, but we have no exact form for it.
  };

  Error(Kind kind, const std::string& reason) : std::runtime_error(reason), kind_(kind) {}
  Kind kind() const { return kind_; }

  // The same error, with `context` in front of its reason.
  Error Within(const std::string& context) const { return {kind_, context + ": " + what()}; }

 private:
  Kind kind_;
};

// Stops at something valid that cannot be exported exactly. Say why, and the way round it.
template <typename... Parts>
[[noreturn]] void Refuse(const Parts&... reason) {
  throw Error(Error::Kind::kUnsupported, absl::StrCat(reason...));
}

// Stops at something invalid. Say what was found, and what to do.
template <typename... Parts>
[[noreturn]] void Reject(const Parts&... reason) {
  throw Error(Error::Kind::kBadInput, absl::StrCat(reason...));
}

template <typename... Parts>
void Require(bool condition, const Parts&... reason) {
  if (!condition) Reject(reason...);
}

}  // namespace onnxferry
