#pragma once

#include <string>
#include <vector>

#include "core/onnx_model.h"

namespace onnxferry::render {

using Table = std::vector<Strings>;

// Aligned columns, of one line a row.
std::string TextTable(Table rows);

// The first row is the heading. Cells stay text, whatever they hold.
std::string MarkdownTable(const Table& rows);
std::string EscapeMarkdown(const std::string& text);

}  // namespace onnxferry::render
