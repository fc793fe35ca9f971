#include "api/render/wording.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace onnxferry::render {
namespace {

std::string FileSize(int64_t bytes) {
  if (bytes < 1'000'000) return absl::StrFormat("%.1f kB", bytes / 1e3);
  if (bytes < 1'000'000'000) return absl::StrFormat("%.1f MB", bytes / 1e6);
  return absl::StrFormat("%.2f GB", bytes / 1e9);
}

Strings Distinct(const Strings& items) {
  Strings distinct;
  for (const std::string& item : items) {
    if (!std::ranges::count(distinct, item)) distinct.push_back(item);
  }
  return distinct;
}

void AddFindings(const CheckResult& check, Table& rows) {
  for (const std::string& sample : Abridged(Distinct(check.samples)))
    rows.push_back({"tried", sample});
  if (check.near_ties > 0) {
    rows.push_back({"ties", absl::StrCat("rounding tipped a close decision in ",
                                         Counted(check.near_ties, "place"))});
  }
  if (!check.unproven.empty()) {
    rows.push_back({"unproven", absl::StrCat("no input that was tried exercises ",
                                             absl::StrJoin(Abridged(check.unproven), ", "),
                                             "; give a real one with --sample")});
  }
}

}  // namespace

std::string Counted(int64_t count, const std::string& noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

Strings Abridged(Strings items, size_t shown) {
  if (items.size() <= shown + 1) return items;
  const size_t more = items.size() - shown;
  items.resize(shown);
  items.push_back(absl::StrCat("and ", more, " more"));
  return items;
}

std::string Number(double value) { return absl::StrFormat("%.2g", value); }

std::string ModelSummary(const Report& report) {
  std::string model = absl::StrCat(report.model, " (", Counted(report.layers.size(), "node"));
  if (report.weight_count > 0)
    absl::StrAppend(&model, ", ", Counted(report.weight_count, "weight"));
  return model + ")";
}

std::string FileSummary(const Report& report) {
  return absl::StrCat(report.file.string(), " (opset ", report.opset, ", ",
                      FileSize(report.file_bytes), ")");
}

std::string CheckSummary(const CheckResult& check) {
  if (!check.passed) return "FAILED";
  std::string verdict = absl::StrCat("passed on ", Counted(check.outputs.size(), "output"));
  if (!check.regions.empty())
    absl::StrAppend(&verdict, " and ", Counted(check.regions.size(), "layer"));
  const auto worst = std::ranges::max_element(check.outputs, {}, &Comparison::error);
  if (worst == check.outputs.end()) return verdict;
  if (worst->error == 0) return verdict + "; the outputs are equal";
  return absl::StrCat(verdict, "; largest output error ", Number(worst->error), ", allowed ",
                      Number(worst->tolerance));
}

std::string CoverageSummary(const CoverageTotals& totals) {
  std::string summary = absl::StrCat(totals.supported, " of ", totals.operators,
                                     " inference operators pass their cases");
  if (totals.supported_random > 0)
    absl::StrAppend(&summary, ", and ", totals.supported_random,
                    " more, which are random, match in distribution");
  return absl::StrCat(summary, ". Its usual exporter has ", totals.in_usual_exporter, ".");
}

Table ValueFacts(const Report& report) {
  Table rows;
  const auto add_values = [&](const char* label, const std::vector<OnnxValueInfo>& values) {
    for (const OnnxValueInfo& value : values) {
      rows.push_back({label, value.name + (value.has_shape ? ": " + ToString(value.type) : "")});
    }
  };
  add_values("input", report.inputs);
  add_values("output", report.outputs);
  if (!report.external_data.empty()) {
    rows.push_back({"weights", report.external_data.string() + ", to be kept beside the model"});
  }
  return rows;
}

Table CheckFacts(const Report& report) {
  Table rows;
  if (report.check) AddFindings(*report.check, rows);
  for (const Deviation& deviation : report.deviations) {
    rows.push_back(
        {"cost", absl::StrCat("converting moves ", deviation.output, " by up to ",
                              Number(deviation.largest_difference), ", among values up to ",
                              Number(deviation.largest_value))});
  }
  return rows;
}

Strings LayerCells(const Layer& layer) {
  Strings types;
  for (const TensorType& type : layer.outputs) types.push_back(ToString(type));
  return {absl::StrCat("#", layer.id), layer.name, layer.op,
          types.empty() ? "?" : absl::StrJoin(types, " ")};
}

}  // namespace onnxferry::render
