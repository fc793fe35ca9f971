#pragma once

#include <map>
#include <string>

#include "runtime_check/check/check.h"
#include "runtime_check/check/compare.h"

namespace onnxferry::check {

// Gathers the worst that each region and each output did, over all samples.
class Findings {
 public:
  explicit Findings(const SourceGraph& graph) : graph_(graph) {}

  void AddRegion(Edge edge, const Difference& difference);
  void AddOutput(int position, const Difference& difference, const std::string& witness = "");
  // The file's inputs or outputs do not fit the source's.
  void AddMisfit(const std::string& name, const std::string& detail);
  void NoteFault(const Comparison& comparison);
  void AddNearTie() { ++result_.near_ties; }
  void AddSample(std::string description) { result_.samples.push_back(std::move(description)); }

  bool passed() const { return result_.passed; }
  CheckResult Result() const;

 private:
  struct Entry {
    Comparison comparison;
    double share = -1;
  };

  void Add(Entry& entry, Edge edge, const std::string& name, const Difference& difference);

  const SourceGraph& graph_;
  std::map<Edge, Entry> regions_;
  std::map<std::pair<std::string, int>, Entry> outputs_;
  CheckResult result_;
};

}  // namespace onnxferry::check
