#pragma once

// What the formats for people say in the same words.

#include <cstdint>
#include <string>

#include "api/coverage.h"
#include "api/render/table.h"
#include "api/report.h"

namespace onnxferry::render {

std::string Counted(int64_t count, const std::string& noun);
std::string Number(double value);

// The first few items, and how many more there are.
Strings Abridged(Strings items, size_t shown = 6);

std::string ModelSummary(const Report& report);  // net-symbol.json (11 nodes, 1347 weights)
std::string FileSummary(const Report& report);   // net.onnx (opset 17, 7.1 kB)
std::string CheckSummary(const CheckResult& check);
std::string CoverageSummary(const CoverageTotals& totals);

// Pairs of a label and its text.
Table ValueFacts(const Report& report);
Table CheckFacts(const Report& report);  // Beyond the summary.

// Its id, name, operator and outputs.
Strings LayerCells(const Layer& layer);

}  // namespace onnxferry::render
