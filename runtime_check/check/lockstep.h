#pragma once

#include <cstdint>
#include <functional>

#include "runtime_check/check/bodies.h"
#include "runtime_check/check/exercise.h"
#include "runtime_check/check/findings.h"
#include "runtime_check/check/layout.h"

namespace onnxferry::check {

// What all the samples of one check share.
struct Shared {
  Shared(const Layout& of_model, const References& of_framework);

  // The names of the nodes that no sample has exercised, those in subgraphs too.
  std::vector<std::string> Unproven() const;

  const Layout& layout;
  const References& references;
  Findings findings;
  Exercise exercise;
  Bodies bodies;
  bool types_are_declared = true;  // Not so for a part that was cut out of a file.
  bool first_sample = true;
  int64_t elements = 0;  // That source nodes have read so far: a measure of the work done.
};

// Outputs that come from elsewhere, and must agree with the source's too.
struct Witness {
  std::string label;
  Tensors outputs;           // Any may be left out.
  bool from_source = false;  // From the source's own framework, and not from the file.
};

struct Sample {
  Tensors source_inputs;
  Tensors file_inputs;
  std::vector<Witness> witnesses;
  std::optional<uint64_t> probe_seed;  // If set, regions that are still unproven are probed.
  std::function<void(double)> progress;
};

// Walks the source and the file together, comparing each region and then the outputs.
void RunInLockstep(Shared& shared, const Sample& sample);

}  // namespace onnxferry::check
