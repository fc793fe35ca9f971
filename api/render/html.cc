#include "api/render/html.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "api/render/printable.h"

namespace onnxferry {

// The files of api/render/page.
std::string_view PageStyle();
std::string_view PageScript();

namespace render {
namespace {

// The policy forbids the page to load anything.
constexpr char kHead[] = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)";

std::string Styled(const char* element, const char* style) {
  return *style ? absl::StrCat(element, " class='", style, "'") : element;
}

}  // namespace

Html::Html(const std::string& text)
    : markup_(absl::StrReplaceAll(Printable(text), {{"&", "&amp;"}, {"<", "&lt;"}})) {}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

Html Html::Inside(std::string_view opening) const {
  const std::string name(opening.substr(0, opening.find(' ')));
  Html element;
  element.markup_ = absl::StrCat("<", std::string(opening), ">", markup_, "</", name, ">");
  return element;
}

Html HtmlTable(const std::vector<HtmlColumn>& columns, const std::vector<HtmlRow>& rows) {
  Html heading;
  for (const HtmlColumn& column : columns) heading += Tag(Styled("th", column.style), column.title);
  Html body;
  for (const HtmlRow& row : rows) {
    Html cells;
    for (size_t i = 0; i < columns.size(); ++i) {
      cells += Tag(Styled("td", columns[i].style), row.cells[i]);
    }
    body += Tag(Styled("tr", row.style), cells);
  }
  return Tag("div class=table", Tag("table", Tag("thead", Tag("tr", heading)), Tag("tbody", body)));
}

std::string Page(const std::string& title, const Html& body) {
  const Html footer = Tag("footer", "onnxferry " ONNXFERRY_VERSION);
  return absl::StrCat(kHead, Tag("title", title).markup(), "\n<style>\n", std::string(PageStyle()),
                      "</style>\n", Tag("main", body, footer).markup(), "\n<script type=module>\n",
                      std::string(PageScript()), "</script>\n</html>\n");
}

}  // namespace render
}  // namespace onnxferry
