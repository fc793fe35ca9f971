#include "frontend/files/json.h"

#include <simdjson.h>

#include "core/error.h"

namespace onnxferry {

struct Json::Element {
  simdjson::dom::element value;
  std::shared_ptr<const simdjson::dom::document> document;

  template <typename T>
  T As(const char* expected) const {
    T typed{};
    if (value.get(typed) != simdjson::SUCCESS) {
      Reject("expected ", expected, ", but found ", simdjson::minify(value).substr(0, 60));
    }
    return typed;
  }
};

std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

Json::Json(Element element) : element_(std::make_shared<Element>(std::move(element))) {}

Json Json::Parse(std::string_view text) {
  text = WithoutByteOrderMark(text);
  Require(!text.empty(), "the file is empty");
  const auto document = std::make_shared<simdjson::dom::document>();
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const simdjson::error_code error =
      parser.parse_into_document(*document, text.data(), text.size()).get(root);
  Require(error == simdjson::SUCCESS,
          "the JSON is cut short or damaged: ", simdjson::error_message(error));
  return Json({root, document});
}

std::optional<Json> Json::Find(std::string_view key) const {
  simdjson::dom::element member;
  if (element_->As<simdjson::dom::object>("an object")[key].get(member)) return std::nullopt;
  return Json({member, element_->document});
}

Json Json::operator[](std::string_view key) const {
  const std::optional<Json> member = Find(key);
  if (!member) Reject("the key \"", std::string(key), "\" is missing");
  return *member;
}

std::vector<std::pair<std::string_view, Json>> Json::Members() const {
  std::vector<std::pair<std::string_view, Json>> members;
  for (const auto [key, value] : element_->As<simdjson::dom::object>("an object")) {
    members.emplace_back(key, Json({value, element_->document}));
  }
  return members;
}

std::vector<Json> Json::Items() const {
  std::vector<Json> items;
  for (const auto item : element_->As<simdjson::dom::array>("a list")) {
    items.push_back(Json({item, element_->document}));
  }
  return items;
}

std::int64_t Json::Integer() const { return element_->As<std::int64_t>("a whole number"); }

std::string Json::Text() const { return std::string(element_->As<std::string_view>("a string")); }

}  // namespace onnxferry
