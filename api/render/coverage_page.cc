#include "absl/strings/str_join.h"
#include "api/render/html.h"
#include "api/render/pages.h"
#include "api/render/wording.h"

namespace onnxferry::render {
namespace {

Html Totals(const FrameworkCoverage& coverage) {
  const CoverageTotals& totals = coverage.totals;
  const std::string meter = absl::StrCat(
      "progress value=", totals.supported + totals.supported_random, " max=", totals.operators);
  return Tag("section", Tag("h2", coverage.framework), Tag(meter),
             Tag("p", CoverageSummary(totals)));
}

std::string UsualExporter(const CoverageRow& row) {
  if (!row.usual_exporter_result.empty()) return row.usual_exporter_result;
  return row.in_usual_exporter ? "has it" : "lacks it";
}

HtmlRow Row(const std::string& framework, const CoverageRow& row) {
  const bool passes = row.supported();
  const char* status = passes ? "passes" : row.for_inference ? "missing" : "out of scope";
  const char* style = passes ? "good" : row.for_inference ? "bad" : "";
  return {{row.op, framework, row.family, status, passes ? absl::StrCat(row.cases) : "", row.opsets,
           absl::StrJoin(row.dtypes, " "), UsualExporter(row), row.notes},
          style};
}

}  // namespace

std::string ToHtml(const CoverageReport& coverage) {
  Html totals;
  std::vector<HtmlRow> rows;
  for (const FrameworkCoverage& framework : coverage) {
    totals += Totals(framework);
    for (const CoverageRow& row : framework.rows) rows.push_back(Row(framework.framework, row));
  }
  const Html table = HtmlTable({{"Operator", "name"},
                                {"Framework", "facet"},
                                {"Family", "facet"},
                                {"Status", "facet status"},
                                {"Cases", "number"},
                                {"Opsets", "brief"},
                                {"Types", "small types"},
                                {"Usual exporter", "facet"},
                                {"Notes", "small"}},
                               rows);
  return Page("onnxferry coverage",
              Tag("div class=wide",
                  Tag("header", Tag("h1", "Operator coverage"),
                      Tag("p",
                          "An operator counts when its test cases have run and matched the "
                          "framework's own results.")),
                  Tag("div class=columns", totals),
                  Tag("section id=operators class='searchable tall'", table)));
}

}  // namespace onnxferry::render
