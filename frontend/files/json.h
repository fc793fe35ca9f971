#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace onnxferry {

std::string_view WithoutByteOrderMark(std::string_view text);
bool IsUtf8(std::string_view text);

// A value of a parsed JSON document, which it keeps alive. Asking for the wrong type rejects the
// document. This keeps the parser's large header out of every other file.
class Json {
 public:
  static Json Parse(std::string_view text);

  std::optional<Json> Find(std::string_view key) const;
  Json operator[](std::string_view key) const;
  std::vector<std::pair<std::string_view, Json>> Members() const;
  std::vector<Json> Items() const;
  std::int64_t Integer() const;
  std::string Text() const;

 private:
  struct Element;
  explicit Json(Element element);

  std::shared_ptr<const Element> element_;
};

}  // namespace onnxferry
