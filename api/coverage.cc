#include "api/coverage.h"

#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "api/internal/frontend.h"
#include "api/internal/guard.h"
#include "api/onnxferry.h"

namespace onnxferry {

// The files of api/coverage, which the operator tests write.
std::string_view PassedCasesTable();

namespace {

enum Column : std::uint8_t { kFramework, kOp, kDTypes, kOpsets, kCases, kNotes, kColumns };

// The fields of each line, by operator.
std::map<std::string, Strings> PassedCases(std::string_view framework) {
  const std::string table(PassedCasesTable());
  std::map<std::string, Strings> passed;
  for (absl::string_view line : absl::StrSplit(table, '\n', absl::SkipEmpty())) {
    Strings fields = absl::StrSplit(line, '\t');
    fields.resize(kColumns);
    if (fields[kFramework] == framework) passed[fields[kOp]] = fields;
  }
  return passed;
}

void Fill(CoverageRow& row, const Strings& fields) {
  Require(absl::SimpleAtoi(fields[kCases], &row.cases), "the coverage table miscounts ", row.op);
  row.dtypes = absl::StrSplit(fields[kDTypes], absl::ByAnyChar(", "), absl::SkipEmpty());
  row.opsets = fields[kOpsets];
  if (row.supported() || !fields[kNotes].empty()) row.notes = fields[kNotes];
}

FrameworkCoverage CoverageOf(std::string_view framework, std::vector<CoverageRow> rows) {
  const std::map<std::string, Strings> passed = PassedCases(framework);
  const Translators translators(framework);
  CoverageTotals totals;
  for (CoverageRow& row : rows) {
    if (const auto found = passed.find(row.op); found != passed.end()) {
      Fill(row, found->second);
    } else if (translators.Find(row.op)) {
      row.notes = "has a translator, but no test case that passed";
    }
    if (!row.for_inference) continue;
    ++totals.operators;
    totals.in_usual_exporter += row.in_usual_exporter;
    (row.random ? totals.supported_random : totals.supported) += row.supported();
  }
  return {std::string(framework), std::move(rows), totals};
}

}  // namespace

absl::StatusOr<CoverageReport> Coverage() {
  return GuardValue<CoverageReport>([] {
    CoverageReport report;
    for (const Family<Frontend>& family : FrontendFamilies()) {
      const auto catalogue = family.rows.front().catalogue;
      if (catalogue) report.push_back(CoverageOf(family.framework, catalogue()));
    }
    return report;
  });
}

}  // namespace onnxferry
