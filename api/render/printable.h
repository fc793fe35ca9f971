#pragma once

#include <string>
#include <string_view>

namespace onnxferry::render {

// Spells out what could steer a terminal, reorder the text around it or spoil its encoding:
// control characters, bidirectional overrides and bytes that are not UTF-8 become \x1b or \u202e.
std::string Printable(std::string_view text);

// The same, but it keeps line breaks.
std::string PrintableLines(std::string_view text);

}  // namespace onnxferry::render
