// A report as a page. All of it is plain markup, to which the scripts add the plot and searching.

#include <algorithm>

#include "absl/strings/str_split.h"
#include "api/render/html.h"
#include "api/render/pages.h"
#include "api/render/wording.h"

namespace onnxferry::render {
namespace {

struct Verdict {
  std::string title;
  const char* style;
};

Verdict VerdictOf(const Report& report) {
  if (report.status.code() == kCheckFailed) return {"The check failed", "bad"};
  if (!report.status.ok()) return {"Refused", "bad"};
  if (!report.check) return {"Not checked", "doubtful"};
  const size_t unproven = report.check->unproven.size();
  if (unproven == 0) return {"The check passed", "good"};
  return {absl::StrCat("The check passed, with ", Counted(unproven, "node"), " unproven"),
          "doubtful"};
}

Html FactList(const Table& facts) {
  Html list;
  for (const Strings& fact : facts) {
    list += Tag("dt", fact[0]);
    list += Tag("dd", fact[1]);
  }
  return Tag("dl", list);
}

Html Banner(const Report& report, const Verdict& verdict) {
  Table facts;
  if (!report.model.empty()) {
    facts.push_back({"model", ModelSummary(report)});
    facts.push_back({"file", report.file.empty() ? "none was written" : FileSummary(report)});
  }
  if (report.check && report.check->passed) facts.push_back({"check", CheckSummary(*report.check)});
  return Tag(absl::StrCat("header class=", verdict.style), Tag("h1", verdict.title),
             FactList(facts));
}

std::string Whereabouts(const CheckResult& check, const Comparison& fault) {
  if (fault.op.empty()) return "The file could not be compared with the model.";
  if (check.regions.empty()) return "Only the outputs were compared, so no layer can be named.";
  if (std::ranges::all_of(check.regions, &Comparison::passed)) {
    return "Each layer agrees by itself; the difference shows only end to end.";
  }
  return "Each layer is fed the source's own values, so this difference is not inherited.";
}

Html Mismatch(const CheckResult& check, const Comparison& fault) {
  Table facts;
  if (!fault.op.empty()) {
    facts.push_back({"error", Number(fault.error) + ", allowed " + Number(fault.tolerance)});
  }
  if (!fault.detail.empty()) facts.push_back({"found", fault.detail});
  return Tag("section id=mismatch", Tag("h2", "Where the mismatch starts"),
             Tag("p class=culprit", Tag("strong", fault.name), " ", fault.op), FactList(facts),
             Tag("p class=muted", Whereabouts(check, fault)));
}

Html Blockers(const std::vector<Blocker>& blockers) {
  std::vector<HtmlRow> rows;
  rows.reserve(blockers.size());
  for (const Blocker& blocker : blockers) {
    rows.push_back({{absl::StrCat("#", blocker.node), blocker.context, blocker.reason}});
  }
  return Tag("section id=blockers", Tag("h2", "Blockers"),
             HtmlTable({{"Id", "number"}, {"Node", "name"}, {"Reason"}}, rows));
}

Html Failure(const Report& report) {
  if (report.status.ok()) return {};
  if (!report.blockers.empty()) return Blockers(report.blockers);
  if (report.check && report.check->first_fault) {
    return Mismatch(*report.check, *report.check->first_fault);
  }
  Html lines;
  for (absl::string_view line : absl::StrSplit(report.status.message(), '\n')) {
    lines += Tag("p class=verbatim", std::string(line));
  }
  return Tag("section id=reason", Tag("h2", "Reason"), lines);
}

Html Notes(const Strings& notes) {
  Html items;
  for (const std::string& note : notes) items += Tag("li", note);
  return Tag("section id=notes", Tag("h2", "Dropped or assumed"),
             notes.empty() ? Tag("p class=muted", "Nothing.") : Tag("ul", items));
}

// page/plot.js draws this table, and relies on the order of its columns.
Html Comparisons(const CheckResult& check) {
  std::vector<HtmlRow> rows;
  const auto add = [&](const char* scope, const std::vector<Comparison>& comparisons) {
    for (const Comparison& each : comparisons) {
      rows.push_back({{each.name, each.op, scope, Number(each.error), Number(each.tolerance),
                       each.passed ? "agrees" : "differs", each.passed ? "" : each.detail},
                      each.passed ? "good" : "bad"});
    }
  };
  add("layer", check.regions);
  add("end to end", check.outputs);
  if (rows.empty()) return {};
  return Tag("section id=comparisons class=searchable", Tag("h2", "Error, layer by layer"),
             Tag("figure id=plot"),
             HtmlTable({{"Name", "name"},
                        {"Operator", "facet"},
                        {"Scope", "facet"},
                        {"Error", "number"},
                        {"Allowed", "number"},
                        {"Result", "facet status"},
                        {"Detail", "small"}},
                       rows));
}

Html Trials(const Report& report) {
  const Table facts = CheckFacts(report);
  if (facts.empty()) return {};
  return Tag("section id=trials", Tag("h2", "About the check"), FactList(facts));
}

Html Layers(const std::vector<Layer>& layers) {
  if (layers.empty()) return {};
  std::vector<HtmlRow> rows;
  rows.reserve(layers.size());
  for (const Layer& layer : layers) rows.push_back({LayerCells(layer)});
  return Tag(
      "section id=layers class=searchable", Tag("h2", "Layers"),
      HtmlTable({{"Id", "number"}, {"Name", "name"}, {"Operator", "facet"}, {"Outputs", "name"}},
                rows));
}

}  // namespace

std::string ToHtml(const Report& report) {
  const Verdict verdict = VerdictOf(report);
  Html body = Banner(report, verdict);
  body += Failure(report);
  if (!report.layers.empty() || !report.inputs.empty()) {
    body +=
        Tag("div class=columns",
            Tag("section id=values", Tag("h2", "Inputs and outputs"), FactList(ValueFacts(report))),
            Notes(report.notes));
  }
  if (report.check) body += Comparisons(*report.check);
  body += Trials(report);
  body += Layers(report.layers);
  return Page(report.model.empty() ? verdict.title : verdict.title + ": " + report.model, body);
}

}  // namespace onnxferry::render
