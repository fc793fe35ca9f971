#pragma once

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/error.h"

namespace onnxferry {

inline auto ThrowsKind(Error::Kind kind, const std::string& reason) {
  using testing::Property;
  return testing::Throws<Error>(testing::AllOf(Property(&Error::kind, kind),
                                               Property(&Error::what, testing::HasSubstr(reason))));
}

// Match a callable that throws an Error of that kind, whose message holds `reason`.
inline auto Rejects(const std::string& reason) {
  return ThrowsKind(Error::Kind::kBadInput, reason);
}
inline auto Refuses(const std::string& reason) {
  return ThrowsKind(Error::Kind::kUnsupported, reason);
}

}  // namespace onnxferry
