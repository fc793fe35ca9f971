// The coverage report as text and as Markdown.

#include "api/coverage.h"

#include "absl/strings/str_join.h"
#include "api/render/json.h"
#include "api/render/pages.h"
#include "api/render/table.h"
#include "api/render/wording.h"

namespace onnxferry {
namespace {

render::Table Rows(const FrameworkCoverage& coverage) {
  render::Table rows = {{"operator", "family", "cases", "opsets", "dtypes", "notes"}};
  const bool compared = !coverage.rows.front().usual_exporter_result.empty();
  if (compared) rows.back().insert(rows.back().end() - 1, "usual exporter");
  for (const CoverageRow& row : coverage.rows) {
    rows.push_back({row.op, row.family, absl::StrCat(row.cases), row.supported() ? row.opsets : "-",
                    row.supported() ? absl::StrJoin(row.dtypes, " ") : "not supported", row.notes});
    if (compared) rows.back().insert(rows.back().end() - 1, row.usual_exporter_result);
  }
  return rows;
}

std::string Totals(const FrameworkCoverage& coverage) {
  return absl::StrCat(coverage.framework, ": ", render::CoverageSummary(coverage.totals), "\n");
}

}  // namespace

std::string Render(const CoverageReport& coverage, Format format) {
  if (format == Format::kJson) return render::ToJson(coverage);
  if (format == Format::kHtml) return render::ToHtml(coverage);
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
