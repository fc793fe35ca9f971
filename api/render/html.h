#pragma once

// The pieces of a self-contained page.

#include <string>
#include <string_view>
#include <vector>

#include "core/onnx_model.h"

namespace onnxferry::render {

// Markup. A string converts to it as text, so no name from a model can become an element.
class Html {
 public:
  Html() = default;
  Html(const std::string& text);                       // NOLINT(google-explicit-constructor)
  Html(const char* text) : Html(std::string(text)) {}  // NOLINT(google-explicit-constructor)

  Html& operator+=(const Html& more);
  const std::string& markup() const { return markup_; }

  // `opening` is an element's name and attributes, such as "p class=muted". It is not escaped.
  Html Inside(std::string_view opening) const;

 private:
  std::string markup_;
};

template <typename... Children>
Html Tag(std::string_view opening, const Children&... children) {
  Html content;
  ((content += children), ...);
  return content.Inside(opening);
}

// `style` lists classes of page/style.css. The reader can filter by a column of class "facet".
struct HtmlColumn {
  const char* title;
  const char* style = "";
};

struct HtmlRow {
  Strings cells;
  const char* style = "";
};

Html HtmlTable(const std::vector<HtmlColumn>& columns, const std::vector<HtmlRow>& rows);

// The whole document, with its style and scripts.
std::string Page(const std::string& title, const Html& body);

}  // namespace onnxferry::render
