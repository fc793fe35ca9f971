#include "runtime_check/check/findings.h"

namespace onnxferry::check {

void Findings::AddRegion(Edge edge, const Difference& difference) {
  Add(regions_[edge], edge, graph_.nodes[edge.node].name, difference);
}

void Findings::AddOutput(int position, const Difference& difference, const std::string& witness) {
  const SourceOutput& output = graph_.outputs[position];
  const std::string name = witness.empty() ? output.name : output.name + " (" + witness + ")";
  Add(outputs_[{witness, position}], output.edge, name, difference);
}

void Findings::AddMisfit(const std::string& name, const std::string& detail) {
  NoteFault({.name = name, .error = Mismatch(detail).error, .passed = false, .detail = detail});
}

void Findings::Add(Entry& entry, Edge edge, const std::string& name, const Difference& difference) {
  if (difference.share() <= entry.share) return;
  entry = {{edge, name, graph_.nodes[edge.node].op, difference.error, difference.tolerance,
            difference.passed(), difference.detail},
           difference.share()};
  if (!difference.passed()) NoteFault(entry.comparison);
}

void Findings::NoteFault(const Comparison& comparison) {
  if (result_.passed) result_.first_fault = comparison;
  result_.passed = false;
}

CheckResult Findings::Result() const {
  CheckResult result = result_;
  for (const auto& [edge, entry] : regions_) result.regions.push_back(entry.comparison);
  for (const auto& [key, entry] : outputs_) result.outputs.push_back(entry.comparison);
  return result;
}

}  // namespace onnxferry::check
