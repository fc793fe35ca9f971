#pragma once

// Checks the subgraphs of source nodes. Each is cut out of the file and compared as a small model
// of its own, so that a fault is named inside it, even in a branch that no sample takes.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime_check/check/source_run.h"

namespace onnxferry::check {

struct Sample;
struct Shared;

class Bodies {
 public:
  Bodies(const Layout& layout, const References& references);
  ~Bodies();

  // Compares the subgraphs of the node that `source` has just run. Faults go to `outer`.
  void Check(int node, const SourceRun& source, const Sample& sample, Shared& outer);

  // The names of the nodes in them that no sample has exercised.
  std::vector<std::string> Unproven() const;

 private:
  class Body;

  std::multimap<int, std::unique_ptr<Body>> bodies_;  // By source node.
};

}  // namespace onnxferry::check
