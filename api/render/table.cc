#include "api/render/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "api/render/printable.h"

namespace onnxferry::render {
namespace {

// One longer cell pushes its own row along, rather than widening every row.
constexpr size_t kWidestColumn = 56;

// In characters, of which UTF-8's continuation bytes start none.
size_t Width(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string TextTable(Table rows) {
  std::vector<size_t> widths;
  for (Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(row[i]);
      if (i + 1 < row.size() && Width(row[i]) <= kWidestColumn) {
        widths[i] = std::max(widths[i], Width(row[i]));
      }
    }
  }
  std::string text;
  for (const Strings& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      line.append(2 + widths[i] - std::min(widths[i], Width(row[i])), ' ');
    }
    absl::StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return text;
}

std::string EscapeMarkdown(const std::string& text) {
  return absl::StrReplaceAll(Printable(text), {{"\\", "\\\\"},
                                               {"|", "\\|"},
                                               {"*", "\\*"},
                                               {"_", "\\_"},
                                               {"`", "\\`"},
                                               {"[", "\\["},
                                               {"<", "&lt;"},
                                               {"&", "&amp;"},
                                               {"~", "\\~"},
                                               {"$", "\\$"}});
}

std::string MarkdownTable(const Table& rows) {
  std::string text;
  for (const Strings& row : rows) {
    for (const std::string& cell : row) absl::StrAppend(&text, "| ", EscapeMarkdown(cell), " ");
    text += "|\n";
    if (&row != &rows.front()) continue;
    for (size_t i = 0; i < row.size(); ++i) text += "|---";
    text += "|\n";
  }
  return text;
}

}  // namespace onnxferry::render
