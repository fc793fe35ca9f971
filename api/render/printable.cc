#include "api/render/printable.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/strings/str_format.h"
#include "frontend/files/json.h"

namespace onnxferry::render {
namespace {

// Of one valid character.
uint32_t CodePoint(std::string_view bytes) {
  if (bytes.size() == 1) return static_cast<uint8_t>(bytes[0]);
  uint32_t code = bytes[0] & (0x7F >> bytes.size());
  for (const char byte : bytes.substr(1)) code = code << 6 | (byte & 0x3F);
  return code;
}

bool Steers(uint32_t code) {
  const auto within = [&](uint32_t first, uint32_t last) { return first <= code && code <= last; };
  return code < 0x20 || within(0x7F, 0x9F) || within(0x2028, 0x202E) || within(0x2066, 0x2069);
}

std::string SpellOut(std::string_view text, bool keep_line_breaks) {
  std::string printable;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text.front());
    std::string_view bytes = text.substr(0, std::max(1, std::countl_one(lead)));
    if (lead >= 0x80 && !IsUtf8(bytes)) {
      bytes = text.substr(0, 1);
      absl::StrAppendFormat(&printable, "\\x%02x", lead);
    } else if (!Steers(CodePoint(bytes)) || (lead == '\n' && keep_line_breaks)) {
      printable += bytes;
    } else if (lead < 0x80) {
      absl::StrAppendFormat(&printable, "\\x%02x", lead);
    } else {
      absl::StrAppendFormat(&printable, "\\u%04x", CodePoint(bytes));
    }
    text.remove_prefix(bytes.size());
  }
  return printable;
}

}  // namespace

std::string Printable(std::string_view text) { return SpellOut(text, false); }

std::string PrintableLines(std::string_view text) { return SpellOut(text, true); }

}  // namespace onnxferry::render
