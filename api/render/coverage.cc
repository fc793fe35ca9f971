// The coverage report as text and as Markdown.

#include "api/coverage.h"

#include "absl/strings/str_join.h"
#include "api/render/json.h"
#include "api/render/table.h"

namespace onnxferry {
namespace {

render::Table Rows(const FrameworkCoverage& coverage) {
  render::Table rows = {{"operator", "family", "cases", "opsets", "dtypes", "notes"}};
  const bool compared = !coverage.rows.front().own_exporter_result.empty();
  if (compared) rows.back().insert(rows.back().end() - 1, "usual exporter");
  for (const CoverageRow& row : coverage.rows) {
    rows.push_back({row.op, row.family, absl::StrCat(row.cases), row.supported() ? row.opsets : "-",
                    row.supported() ? absl::StrJoin(row.dtypes, " ") : "not supported", row.notes});
    if (compared) rows.back().insert(rows.back().end() - 1, row.own_exporter_result);
  }
  return rows;
}

std::string Totals(const FrameworkCoverage& coverage) {
  const CoverageTotals& totals = coverage.totals;
  const std::string random =
      absl::StrCat(", and ", totals.supported_random, " random ones besides");
  return absl::StrCat(coverage.framework, ": ", totals.supported, " of ", totals.operators,
                      " inference operators pass their cases",
                      totals.supported_random > 0 ? random : "", ". Its usual exporter has ",
                      totals.in_own_exporter, ".\n");
}

}  // namespace

std::string Render(const CoverageReport& coverage, Format format) {
  if (format == Format::kJson) return render::ToJson(coverage);
  Strings parts;
  for (const FrameworkCoverage& framework : coverage) {
    parts.push_back(
        format == Format::kMarkdown
            ? absl::StrCat("## ", framework.framework, "\n\n", Totals(framework), "\n",
                           render::MarkdownTable(Rows(framework)))
            : absl::StrCat(render::TextTable(Rows(framework)), "\n", Totals(framework)));
  }
  return absl::StrJoin(parts, "\n");
}

}  // namespace onnxferry
