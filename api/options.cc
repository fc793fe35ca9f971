#include "api/options.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/file_watch.h"
#include "frontend/files/arrays.h"
#include "frontend/files/in_context.h"
#include "frontend/files/picture.h"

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

// A name may hold an x, as "max_length" does. One beside a digit or after a capital is a cross.
bool IsWrittenWithCrosses(absl::string_view text) {
  if (text.find(',') != absl::string_view::npos) return false;
  const auto is_in_no_word = [](char c) { return !absl::ascii_isalpha(c) && c != '_'; };
  int crosses = 0;
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    crosses += text[i] == 'x' && (absl::ascii_isupper(text[i - 1]) || is_in_no_word(text[i - 1]) ||
                                  is_in_no_word(text[i + 1]));
  }
  Require(crosses == 0 || crosses == std::ranges::count(text, 'x'),
          "an x here may be part of a name; write the shape with commas");
  return crosses > 0;
}

Dims ParseDims(absl::string_view text) {
  const bool bracketed =
      (text.front() == '(' && text.back() == ')') || (text.front() == '[' && text.back() == ']');
  if (bracketed) text = absl::StripAsciiWhitespace(text.substr(1, text.size() - 2));
  if (text.empty()) return {};

  const char separator = IsWrittenWithCrosses(text) ? 'x' : ',';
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
  InContext("--input " + std::string(text), [&] {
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
  });
  return spec;
}

void AddSampleFile(const std::filesystem::path& path, Options& options) {
  const Bytes file = ReadFile(path);
  InContext(path.string(), [&] {
    if (IsPicture(file.view)) {
      options.pictures.push_back(DecodePicture(file.view));
    } else {
      options.samples.push_back(ParseArrays(file));
    }
  });
  options.protected_files.push_back(path);
}

}  // namespace onnxferry
