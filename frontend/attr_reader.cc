#include "frontend/attr_reader.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/error.h"

namespace onnxferry {
namespace {

std::string Trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace({text.data(), text.size()}));
}

std::string Spelled(const Tensor& number) {
  if (!IsFloat(number.dtype())) return absl::StrCat(number.Item<int64_t>());
  return absl::StrFormat("%.17g", number.Item<double>());
}

// Strips one pair of enclosing characters, if `pairs` lists it.
std::string_view Unwrapped(std::string_view text, std::initializer_list<std::string_view> pairs) {
  const absl::string_view bare = absl::StripAsciiWhitespace({text.data(), text.size()});
  for (std::string_view pair : pairs) {
    if (bare.size() >= 2 && bare.front() == pair[0] && bare.back() == pair[1]) {
      return {bare.data() + 1, bare.size() - 2};
    }
  }
  return {bare.data(), bare.size()};
}

}  // namespace

bool IsNone(std::string_view text) { return Trimmed(text) == "None"; }

std::vector<std::string_view> SplitTuple(std::string_view text) {
  if (IsNone(text)) return {};
  text = Unwrapped(text, {"()", "[]"});
  std::vector<std::string_view> items;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == '[') ++depth;
    if (text[i] == ')' || text[i] == ']') --depth;
    if (text[i] != ',' || depth != 0) continue;
    items.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  if (!Trimmed(text.substr(start)).empty()) items.push_back(text.substr(start));
  return items;
}

void ParseAttribute(std::string_view text, bool& field) {
  const std::string word = absl::AsciiStrToLower(Trimmed(text));
  field = word == "true" || word == "1";
  Require(field || word == "false" || word == "0", "expected True or False");
}

void ParseAttribute(std::string_view text, int64_t& field) {
  std::string digits = Trimmed(text);
  if (digits.ends_with('L')) digits.pop_back();  // Python 2 wrote long integers so.
  if (absl::SimpleAtoi(digits, &field)) return;
  double number = 0;
  Require(absl::SimpleAtod(digits, &number) && number == std::trunc(number) &&
              std::abs(number) <= 0x1p53,
          "expected an integer");
  field = static_cast<int64_t>(number);
}

void ParseAttribute(std::string_view text, float& field) {
  Require(absl::SimpleAtof(Trimmed(text), &field), "expected a number");
}

void ParseAttribute(std::string_view text, double& field) {
  Require(absl::SimpleAtod(Trimmed(text), &field), "expected a number");
}

void ParseAttribute(std::string_view text, std::string& field) {
  field = Unwrapped(text, {"''", "\"\""});
}

void ParseAttribute(std::string_view text, DType& field) {
  const std::optional<DType> dtype = DTypeNamed(Unwrapped(text, {"''"}));
  if (!dtype) Reject("expected an element type, such as float32");
  field = *dtype;
}

AttrReader& AttrReader::operator()(std::string_view name, Tensor& field) {
  if (const Attribute* attribute = Take(name)) {
    const auto* array = std::get_if<Tensor>(attribute);
    if (!array) Reject("attribute ", std::string(name), " must be an array");
    field = *array;
  }
  return *this;
}

AttrReader& AttrReader::Numbered(std::string_view prefix, Tensors& fields) {
  while (true) {
    Tensor field;
    (*this)(absl::StrCat(std::string(prefix), fields.size()), field);
    if (!field.defined()) return *this;
    fields.push_back(std::move(field));
  }
}

AttrReader& AttrReader::DTypeOf(std::string_view name, std::optional<DType>& field) {
  if (const auto* array = std::get_if<Tensor>(Take(name))) field = array->dtype();
  return *this;
}

AttrReader& AttrReader::RequirePresent(std::string_view name) {
  if (!of_node_.contains(name)) Reject("the required attribute ", std::string(name), " is missing");
  return *this;
}

AttrReader& AttrReader::Ignore(std::initializer_list<std::string_view> names) {
  for (std::string_view name : names) Take(name);
  return *this;
}

void AttrReader::RefuseUnread() const {
  const std::set<const Attribute*> read(read_.begin(), read_.end());
  for (const auto& [name, attribute] : of_node_) {
    if (read.contains(&attribute)) continue;
    Refuse("the attribute ", name,
           " is unknown, and might change the result; if it is only a hint,",
           " pass --ignore-attribute ", name);
  }
}

const Attribute* AttrReader::Take(std::string_view name) {
  const auto found = of_node_.find(name);
  return found == of_node_.end() ? nullptr : read_.emplace_back(&found->second);
}

void AttrReader::Visit(std::string_view name, const std::function<void(std::string_view)>& parse) {
  const Attribute* attribute = Take(name);
  if (!attribute) return;
  const auto* array = std::get_if<Tensor>(attribute);
  if (array && array->rank() > 0) Reject("attribute ", std::string(name), " must not be an array");
  const std::string text = array ? Spelled(*array) : std::get<std::string>(*attribute);
  try {
    parse(text);
  } catch (const Error& error) {
    throw error.Within(absl::StrCat("attribute ", std::string(name), "=", text));
  }
}

size_t AttrReader::IndexOfWord(std::string_view text, const std::vector<std::string_view>& words) {
  const auto found = std::ranges::find(words, Unwrapped(text, {"''"}));
  if (found == words.end()) {
    Reject("expected one of ", absl::StrJoin(words, ", ", absl::StreamFormatter()));
  }
  return found - words.begin();
}

}  // namespace onnxferry
