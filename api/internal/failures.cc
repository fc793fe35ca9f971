#include "api/internal/failures.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_format.h"
#include "api/render/printable.h"
#include "api/render/wording.h"

namespace onnxferry {
namespace {

using render::Printable;

constexpr size_t kNodesShownPerReason = 3;

// In the order in which each reason first appears.
std::vector<std::vector<const Blocker*>> GroupByReason(const std::vector<Blocker>& blockers) {
  std::vector<std::vector<const Blocker*>> groups;
  std::map<std::string, size_t> group_of;
  for (const Blocker& blocker : blockers) {
    const auto [entry, added] = group_of.try_emplace(blocker.reason, groups.size());
    if (added) groups.emplace_back();
    groups[entry->second].push_back(&blocker);
  }
  return groups;
}

std::string Mismatch(const Comparison& comparison) {
  if (!comparison.detail.empty()) return Printable(comparison.detail);
  return absl::StrFormat("the error is %.3g, where %.3g is allowed", comparison.error,
                         comparison.tolerance);
}

}  // namespace

absl::Status BlockedStatus(const Report& report) {
  if (report.blockers.empty()) return absl::OkStatus();
  // A node with subgraphs may have many blockers.
  std::set<int> blocked;
  for (const Blocker& blocker : report.blockers) blocked.insert(blocker.node);
  std::string message = absl::StrCat(Printable(report.model), ": cannot export ", blocked.size(),
                                     " of ", render::Counted(report.layers.size(), "node"));
  for (const std::vector<const Blocker*>& group : GroupByReason(report.blockers)) {
    const size_t shown = std::min(group.size(), kNodesShownPerReason);
    for (size_t i = 0; i < shown; ++i)
      absl::StrAppend(&message, "\n  ", Printable(group[i]->context));
    if (shown < group.size()) absl::StrAppend(&message, "\n  and ", group.size() - shown, " more");
    absl::StrAppend(&message, "\n    ", Printable(group.front()->reason));
  }
  const bool unsupported =
      std::ranges::count(report.blockers, Error::Kind::kUnsupported, &Blocker::kind) > 0;
  return {unsupported ? kUnsupported : kBadInput, message};
}

absl::Status CheckStatus(const Report& report, const std::string& what) {
  const CheckResult& check = *report.check;
  if (check.passed) return absl::OkStatus();
  std::string message = Printable(
      absl::StrCat(report.model, ": the check failed: ", what, " computes something else"));
  const std::optional<Comparison>& fault = check.first_fault;
  const bool at_node = fault && !fault->op.empty();
  if (at_node) {
    absl::StrAppend(&message, "\n  first at node \"", Printable(fault->name), "\" (",
                    Printable(fault->op), ")\n    ", Mismatch(*fault));
  }
  bool explained = at_node;
  for (const Comparison& output : check.outputs) {
    if (output.passed) continue;
    absl::StrAppend(&message, "\n  output \"", Printable(output.name), "\"\n    ",
                    Mismatch(output));
    explained = true;
  }
  if (fault && !explained)
    absl::StrAppend(&message, "\n  ", Printable(fault->name), "\n    ", Mismatch(*fault));
  return {kCheckFailed, message};
}

}  // namespace onnxferry
