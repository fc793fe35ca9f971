#pragma once

#include <string>
#include <vector>

#include "api/report.h"

namespace onnxferry {

// One operator of a framework. It is supported if its test cases ran and passed.
struct CoverageRow {
  std::string op;
  std::string family;
  bool for_inference = true;
  bool random = false;                // Only the distribution of its results can match.
  bool in_usual_exporter = false;     // Whether the framework's usual exporter has it.
  std::string usual_exporter_result;  // How that did on it, where it was measured.

  int cases = 0;
  Strings dtypes;
  std::string opsets;
  std::string notes;  // Its limits, or why it is not supported.

  bool supported() const { return cases > 0; }
};

// Counts of the operators that inference can need.
struct CoverageTotals {
  int operators = 0;
  int supported = 0;  // Without the random ones.
  int supported_random = 0;
  int in_usual_exporter = 0;
};

struct FrameworkCoverage {
  std::string framework;
  std::vector<CoverageRow> rows;
  CoverageTotals totals;
};
using CoverageReport = std::vector<FrameworkCoverage>;

std::string Render(const CoverageReport& coverage, Format format);

}  // namespace onnxferry
