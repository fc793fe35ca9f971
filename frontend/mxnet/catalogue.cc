#include "frontend/mxnet/catalogue.h"

#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace onnxferry {

std::string_view MxnetOperatorTable();  // The text of operators.tsv.

namespace mxnet {
namespace {

std::vector<CatalogueRow> ParseTable() {
  const std::vector<std::string> lines =
      absl::StrSplit(std::string(MxnetOperatorTable()), '\n', absl::SkipEmpty());
  std::vector<CatalogueRow> rows;
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> cells = absl::StrSplit(line, '\t');
    rows.push_back({.name = cells[0],
                    .aliases = absl::StrSplit(cells[1], ',', absl::SkipEmpty()),
                    .family = cells[2],
                    .since = cells[3],
                    .scope = cells[4],
                    .in_mxnet_exporter = cells[5] == "yes"});
  }
  return rows;
}

using Index = std::unordered_map<std::string_view, const CatalogueRow*>;

// The first entry under a name stays, so a canonical name wins over an alias.
Index IndexByName() {
  Index index;
  for (const CatalogueRow& row : Catalogue()) index.emplace(row.name, &row);
  for (const CatalogueRow& row : Catalogue()) {
    for (const std::string& alias : row.aliases) index.emplace(alias, &row);
  }
  // Layers such as MultiBoxPrior were saved without a prefix before they joined MXNet.
  constexpr std::string_view kPrefix = "_contrib_";
  for (const CatalogueRow& row : Catalogue()) {
    if (row.name.starts_with(kPrefix) && absl::ascii_isupper(row.name[kPrefix.size()])) {
      index.emplace(std::string_view(row.name).substr(kPrefix.size()), &row);
    }
  }
  return index;
}

}  // namespace

std::span<const CatalogueRow> Catalogue() {
  static const std::vector<CatalogueRow> rows = ParseTable();
  return rows;
}

const CatalogueRow* FindOperator(std::string_view name) {
  static const Index index = IndexByName();
  const auto found = index.find(name);
  return found == index.end() ? nullptr : found->second;
}

std::string WhyLeftOut(const CatalogueRow& row) {
  if (row.since == "unreleased") return "in no release of MXNet, so its results cannot be verified";
  if (row.scope == "inference") return "without a translator";
  if (row.scope == "training") return "only for training";
  if (row.scope == "imperative") return "only for calls on arrays, not for graphs";
  if (row.scope == "executor") return "internal to MXNet's executors";
  if (row.scope == "foreign-code") return "a call to code that the model's files do not hold";
  if (row.scope == "sparse-structure") return "about which elements a sparse array stores";
  if (row.scope == "lapack-order") return "bound to the order or signs that LAPACK arrives at";
  return "without a counterpart in standard ONNX";
}

}  // namespace mxnet
}  // namespace onnxferry
