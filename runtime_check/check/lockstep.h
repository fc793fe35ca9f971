#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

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
  // Of each very costly region: the shapes of its entries, when it was last compared.
  std::map<const Region*, std::vector<Shape>> compared_at;
};

// Outputs that come from elsewhere, and must agree with the source's too.
struct Witness {
  std::string label;
  Tensors outputs;           // Any may be left out.
  bool from_source = false;  // From the source's own framework, and not from the file.
};

struct Sample {
  enum class Kind : std::uint8_t {
    kGiven,  // By the user.
    kDrawn,
    kEdges,  // Only regions are compared, as far as they have one answer, and only faults are
             // noted.
  };

  Kind kind = Kind::kGiven;
  Tensors source_inputs;
  Tensors file_inputs;
  std::vector<Witness> witnesses;
  std::optional<uint64_t> probe_seed;  // If set, regions that are still unproven are probed.
  std::function<void(double)> progress = [](double) {};
};

// Walks the source and the file together, comparing each region and then the outputs.
void RunInLockstep(Shared& shared, const Sample& sample);

}  // namespace onnxferry::check
