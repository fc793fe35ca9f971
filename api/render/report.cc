// A report as text and as Markdown.

#include "api/report.h"

#include <algorithm>
#include <iterator>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "api/render/json.h"
#include "api/render/pages.h"
#include "api/render/printable.h"
#include "api/render/table.h"
#include "api/render/wording.h"

namespace onnxferry {
namespace render {
namespace {

std::string Headline(const Report& report) {
  return ModelSummary(report) + (report.file.empty() ? "" : " -> " + FileSummary(report));
}

// Pairs of a label and its text.
Table Facts(const Report& report) {
  Table rows = ValueFacts(report);
  for (const std::string& note : report.notes) rows.push_back({"note", note});
  if (report.check) {
    rows.push_back({"check", CheckSummary(*report.check)});
  } else if (!report.file.empty() && report.status.ok()) {
    rows.push_back({"check", "not run"});
  }
  std::ranges::move(CheckFacts(report), std::back_inserter(rows));
  return rows;
}

Table LayerRows(const Report& report) {
  Table rows = {{"id", "layer", "operator", "outputs"}};
  for (const Layer& layer : report.layers) rows.push_back(LayerCells(layer));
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

std::string Message(const Report& report) {
  return PrintableLines(std::string(report.status.message()));
}

std::string Text(const Report& report) {
  std::string text;
  if (!report.model.empty()) {
    Table rows = Facts(report);
    for (Strings& row : rows) row.insert(row.begin(), "");
    text = absl::StrCat(Printable(Headline(report)), "\n", TextTable(rows));
  }
  if (!report.status.ok()) absl::StrAppend(&text, Message(report), "\n");
  return text;
}

std::string Markdown(const Report& report) {
  std::string text = absl::StrCat("# onnxferry ", ONNXFERRY_VERSION, "\n\n");
  if (!report.model.empty())
    absl::StrAppend(&text, "Model: ", EscapeMarkdown(Headline(report)), "\n\n");
  if (!report.status.ok()) {
    absl::StrAppend(&text, "    ", absl::StrReplaceAll(Message(report), {{"\n", "\n    "}}),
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
}  // namespace render

std::string Render(const Report& report, Format format) {
  if (format == Format::kJson) return render::ToJson(report);
  if (format == Format::kHtml) return render::ToHtml(report);
  return format == Format::kMarkdown ? render::Markdown(report) : render::Text(report);
}

std::string RenderLayers(const Report& report) {
  return render::TextTable(render::LayerRows(report));
}

}  // namespace onnxferry
