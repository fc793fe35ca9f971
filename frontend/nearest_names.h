#pragma once

#include <span>
#include <string>
#include <string_view>

namespace onnxferry {

// Up to three of `names` that `typed` may be a misspelling of, the nearest first, to end a message
// with: `; did you mean "a" or "b"?`, or nothing.
std::string DidYouMean(std::string_view typed, std::span<const std::string> names);

}  // namespace onnxferry
