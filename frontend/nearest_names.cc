#include "frontend/nearest_names.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace onnxferry {
namespace {

// Levenshtein's distance, blind to letter case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const bool differs = absl::ascii_tolower(letter) != absl::ascii_tolower(b[j]);
      const size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + differs});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

std::vector<std::string> NearestNames(std::string_view typed, std::span<const std::string> names) {
  const size_t allowed = std::max<size_t>(2, typed.size() / 3);
  std::set<std::pair<size_t, std::string_view>> ranked;
  for (const std::string& name : names) {
    const size_t distance = EditDistance(typed, name);
    // People leave out the long prefixes that frameworks generate.
    const bool abbreviates = !typed.empty() && name.find(typed) != std::string::npos;
    if (distance <= allowed || abbreviates) ranked.emplace(distance, name);
  }
  std::vector<std::string> nearest;
  for (const auto& [distance, name] : ranked) {
    if (nearest.size() < 3) nearest.emplace_back(name);
  }
  return nearest;
}

}  // namespace

std::string DidYouMean(std::string_view typed, std::span<const std::string> names) {
  const std::vector<std::string> nearest = NearestNames(typed, names);
  if (nearest.empty()) return "";
  return absl::StrCat("; did you mean \"", absl::StrJoin(nearest, "\" or \""), "\"?");
}

}  // namespace onnxferry
