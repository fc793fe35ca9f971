// The coverage report as text and as Markdown.

#include "api/coverage.h"

#include "absl/strings/str_join.h"
#include "api/render/json.h"
#include "api/render/table.h"

namespace onnxferry {
namespace {

render::Table Rows(const FrameworkCoverage& coverage) {
  render::Table rows = {{"operator", "family", "cases", "opsets", "dtypes", "notes"}};
  for (const CoverageRow& row : coverage.rows) {
    rows.push_back({row.op, row.family, absl::StrCat(row.cases), row.supported() ? row.opsets : "-",
                    row.supported() ? absl::StrJoin(row.dtypes, " ") : "not supported", row.notes});
  }
  return rows;
}

std::string Totals(const FrameworkCoverage& coverage) {
  const CoverageTotals& totals = coverage.totals;
  return absl::StrCat(coverage.framework, ": ", totals.supported, " of ", totals.operators,
                      " inference operators pass their cases, and ", totals.supported_random,
                      " random ones besides. Its usual exporter has ", totals.in_own_exporter,
                      ".\n");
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
