// A report as text and as Markdown.

#include "api/report.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "api/render/json.h"
#include "api/render/table.h"

namespace onnxferry {
namespace {

using render::EscapeMarkdown;
using render::MarkdownTable;
using render::Table;

constexpr size_t kItemsInSummary = 6;

std::string Counted(int64_t count, const std::string& noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string Number(double value) { return absl::StrFormat("%.2g", value); }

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

// The first few items, and how many more there are.
Strings Abridged(Strings items) {
  if (items.size() <= kItemsInSummary + 1) return items;
  const size_t more = items.size() - kItemsInSummary;
  items.resize(kItemsInSummary);
  items.push_back(absl::StrCat("and ", more, " more"));
  return items;
}

std::string Headline(const Report& report) {
  std::string model = absl::StrCat(report.model, " (", Counted(report.layers.size(), "node"));
  if (report.weight_count > 0)
    absl::StrAppend(&model, ", ", Counted(report.weight_count, "weight"));
  if (report.file.empty()) return model + ")";
  return absl::StrCat(model, ") -> ", report.file.string(), " (opset ", report.opset, ", ",
                      FileSize(report.file_bytes), ")");
}

std::string Verdict(const CheckResult& check) {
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

void AddCheck(const CheckResult& check, Table& rows) {
  rows.push_back({"check", Verdict(check)});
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

// Pairs of a label and its text.
Table Facts(const Report& report) {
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
  for (const std::string& note : report.notes) rows.push_back({"note", note});
  if (report.check) {
    AddCheck(*report.check, rows);
  } else if (!report.file.empty() && report.status.ok()) {
    rows.push_back({"check", "not run"});
  }
  for (const Deviation& deviation : report.deviations) {
    rows.push_back(
        {"cost", absl::StrCat("converting moves ", deviation.output, " by up to ",
                              Number(deviation.largest_difference), ", among values up to ",
                              Number(deviation.largest_value))});
  }
  return rows;
}

Table LayerRows(const Report& report) {
  Table rows = {{"id", "layer", "operator", "outputs"}};
  for (const Layer& layer : report.layers) {
    Strings types;
    for (const TensorType& type : layer.outputs) types.push_back(ToString(type));
    rows.push_back({absl::StrCat("#", layer.id), layer.name, layer.op,
                    types.empty() ? "?" : absl::StrJoin(types, " ")});
  }
  return rows;
}

Table ComparisonRows(std::span<const Comparison> comparisons) {
  Table rows = {{"name", "operator", "error", "allowed", "result"}};
  for (const Comparison& each : comparisons) {
    rows.push_back({each.name, each.op, Number(each.error), Number(each.tolerance),
                    each.passed ? "agrees" : "DIFFERS: " + each.detail});
  }
  return rows;
}

std::string Text(const Report& report) {
  std::string text;
  if (!report.model.empty()) {
    Table rows = Facts(report);
    for (Strings& row : rows) row.insert(row.begin(), "");
    text = absl::StrCat(Headline(report), "\n", render::TextTable(rows));
  }
  if (!report.status.ok()) absl::StrAppend(&text, report.status.message(), "\n");
  return text;
}

std::string Markdown(const Report& report) {
  std::string text = absl::StrCat("# onnxferry ", ONNXFERRY_VERSION, "\n\n");
  if (!report.model.empty()) absl::StrAppend(&text, EscapeMarkdown(Headline(report)), "\n\n");
  if (!report.status.ok()) {
    absl::StrAppend(&text, "    ",
                    absl::StrReplaceAll(report.status.message(), {{"\n", "\n    "}, {"\r", " "}}),
                    "\n\n");
  }
  for (const Strings& fact : Facts(report)) {
    absl::StrAppend(&text, "- **", fact[0], "** ", EscapeMarkdown(fact[1]), "\n");
  }
  const auto add_section = [&](const char* title, const Table& rows) {
    if (rows.size() > 1) absl::StrAppend(&text, "\n## ", title, "\n\n", MarkdownTable(rows));
  };
  if (report.check) {
    add_section("Check, end to end", ComparisonRows(report.check->outputs));
    add_section("Check, layer by layer", ComparisonRows(report.check->regions));
  }
  add_section("Layers", LayerRows(report));
  return text;
}

}  // namespace

std::string Render(const Report& report, Format format) {
  if (format == Format::kJson) return render::ToJson(report);
  return format == Format::kMarkdown ? Markdown(report) : Text(report);
}

std::string RenderLayers(const Report& report) { return render::TextTable(LayerRows(report)); }

}  // namespace onnxferry
