#include "tests/fuzz/mutations.h"

#include <algorithm>
#include <limits>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "frontend/mxnet/catalogue.h"
#include "tests/fuzz/harness.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace onnxferry::fuzz {
namespace {

constexpr std::string_view kOddNumbers[] = {"nan",   "inf",  "-inf", "1e30", "-1e30",
                                            "1e-30", "-0.5", "0.5",  "None"};
constexpr std::string_view kWords[] = {"True", "False", "None"};

bool InToken(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-'; }

std::vector<std::string_view> Tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (auto end = text.begin(); end != text.end();) {
    const auto begin = std::find_if(end, text.end(), InToken);
    end = std::find_if_not(begin, text.end(), InToken);
    if (begin != end) tokens.emplace_back(begin, end);
  }
  return tokens;
}

// Another token of the same kind, or an empty one for a key or a name.
std::string OtherThan(const std::string& token, Dice& dice) {
  if (int64_t whole = 0; absl::SimpleAtoi(token, &whole) && dice.Below(12) > 0) {
    return std::to_string(dice.InPlaceOf(whole));
  }
  if (double number = 0; absl::SimpleAtod(token, &number)) {
    return dice.Below(2) ? std::string(dice.OneOf(kOddNumbers)) : std::to_string(dice.InPlaceOf(0));
  }
  if (DTypeNamed(token)) return ToString(dice.OneOf(kAllDTypes));
  if (std::ranges::count(kWords, token)) return std::string(dice.OneOf(kWords));
  const auto operators = mxnet::Catalogue();
  return mxnet::FindOperator(token) ? dice.OneOf(operators).name : "";
}

}  // namespace

int64_t Dice::InPlaceOf(int64_t number) {
  constexpr int64_t kEdges[] = {255,
                                65536,
                                std::numeric_limits<int32_t>::max(),
                                std::numeric_limits<int32_t>::min(),
                                int64_t{1} << 32,
                                int64_t{1} << 62,
                                std::numeric_limits<int64_t>::max(),
                                std::numeric_limits<int64_t>::min()};
  switch (Below(4)) {
    case 0:
      return OneOf(kEdges);
    case 1:
      return number + (Below(2) ? 1 : -1);
    default:
      return static_cast<int64_t>(Below(8)) - 3;
  }
}

void MutateText(std::string& text, Dice& dice) {
  const std::vector<std::string_view> tokens = Tokens(text);
  for (size_t attempt = 0; attempt < tokens.size(); ++attempt) {
    const std::string_view token = dice.OneOf(tokens);
    const std::string other = OtherThan(std::string(token), dice);
    if (other.empty()) continue;
    const size_t at = token.data() - text.data();
    if (const size_t choice = dice.Below(8); choice == 0) {
      text.insert(at, other + ",");
    } else if (choice == 1) {
      text.erase(at, token.size() + (text[at + token.size()] == ','));
    } else {
      text.replace(at, token.size(), other);
    }
    return;
  }
}

size_t MutateFile(uint8_t* data, size_t size, size_t max_size, unsigned seed, size_t index,
                  const std::function<void(std::string&, Dice&)>& mutate) {
  Dice dice(seed);
  std::vector<std::string> files = absl::StrSplit(std::string(data, data + size), kFileBreak);
  if (index >= files.size() || dice.Below(4) == 0) return LLVMFuzzerMutate(data, size, max_size);
  for (size_t times = 1 + dice.Below(3); times > 0; --times) mutate(files[index], dice);
  return absl::StrJoin(files, kFileBreak).copy(reinterpret_cast<char*>(data), max_size);
}

}  // namespace onnxferry::fuzz
