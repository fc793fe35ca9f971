#include "api/options.h"

#include <algorithm>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace onnxferry {
namespace {

Dim ParseDim(const std::string& text) {
  if (text == "?" || text == "-1" || text == "None") return {};
  if (int64_t size = 0; absl::SimpleAtoi(text, &size) && size >= 0) return size;
  const auto in_name = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  Require(!text.empty() && !absl::ascii_isdigit(text[0]) && std::ranges::all_of(text, in_name),
          "\"", text, "\" is not a size; use a whole number, a name such as N, or ?");
  return text;
}

Dims ParseDims(absl::string_view text) {
  const bool bracketed =
      (text.front() == '(' && text.back() == ')') || (text.front() == '[' && text.back() == ']');
  if (bracketed) text = absl::StripAsciiWhitespace(text.substr(1, text.size() - 2));
  if (text.empty()) return {};

  // A lone name may hold an x, as "max_length" does: a separator follows a digit or a capital.
  bool crossed = false;
  for (size_t i = 1; i < text.size(); ++i) {
    crossed |= text[i] == 'x' && !absl::ascii_islower(text[i - 1]) && text[i - 1] != '_';
  }
  const char separator = crossed && text.find(',') == absl::string_view::npos ? 'x' : ',';
  if (text.back() == ',') text.remove_suffix(1);

  Dims dims;
  for (absl::string_view item : absl::StrSplit(text, separator)) {
    dims.push_back(ParseDim(std::string(absl::StripAsciiWhitespace(item))));
  }
  return dims;
}

}  // namespace

InputSpec ParseInputSpec(std::string_view text) {
  InputSpec spec;
  absl::string_view rest(text.data(), text.size());
  try {
    if (const size_t equals = rest.rfind('='); equals != absl::string_view::npos) {
      spec.name = std::string(absl::StripAsciiWhitespace(rest.substr(0, equals)));
      rest.remove_prefix(equals + 1);
    }
    if (const size_t colon = rest.find(':'); colon != absl::string_view::npos) {
      const std::string name(absl::StripAsciiWhitespace(rest.substr(colon + 1)));
      spec.dtype = DTypeNamed(name);
      Require(spec.dtype.has_value(), "\"", name, "\" is not a type; use one such as float32");
      rest = rest.substr(0, colon);
    }
    rest = absl::StripAsciiWhitespace(rest);
    if (!rest.empty()) spec.dims = ParseDims(rest);
    Require(spec.dims || spec.dtype, "a shape is missing; write it as data=N,3,224,224");
  } catch (const Error& error) {
    throw error.Within(absl::StrCat("--input ", std::string(text)));
  }
  return spec;
}

}  // namespace onnxferry
