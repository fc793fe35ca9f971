#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime_check/check/compare.h"
#include "runtime_check/check/layout.h"

namespace onnxferry::check {

// A tensor that the file computed, or why it could not.
struct Outcome {
  Tensor tensor;
  std::string failure;
};

Difference Compare(const Tensor& source, const Outcome& file, const Standard& standard);

// The file's side of one sample. Each value exists on two tracks. On the guided track, an anchored
// value takes the source's tensor once it has been compared, so each region starts from the truth.
// On the free track, the file runs on its own values.
class FileRun {
 public:
  // Takes one tensor for each of the file's inputs.
  FileRun(const Layout& layout, const Tensors& feeds);

  // Evaluates nodes on both tracks, but only once where the tracks agree.
  void Run(std::span<const int> nodes);
  // Evaluates nodes on the free track alone, and gives the guided track its results.
  void RunFree(std::span<const int> nodes);
  // Lets go of what the nodes would have read.
  void Skip(std::span<const int> nodes);

  Outcome Guided(int value) const;
  Outcome Free(int value) const;
  bool Diverged(int value) const { return slots_[value].diverged; }
  // How far the free track was from the source at the nearest anchors before or at this value, as
  // a share of the end-to-end tolerance.
  double Drift(int value) const { return slots_[value].drift; }

  // Puts the source's tensor on the guided track. With no drift, it goes on the free track too.
  void Anchor(int value, const Tensor& source, double drift);

  // A value is freed once its readers have run and each hold is released. A region's value and the
  // file's outputs are held from the start.
  void Hold(int value) { ++slots_[value].holds; }
  void Release(int value);

  // Evaluates `nodes` aside, on the guided track with some of its values replaced.
  Outcome Replay(std::span<const int> nodes, int result, std::map<int, Outcome> substitutes) const;

 private:
  struct Slot {
    Outcome guided;
    Outcome free;  // Only where it has diverged.
    bool diverged = false;
    double drift = 0;
    int holds = 0;
  };

  std::vector<Outcome> Evaluate(int node, const std::function<Outcome(int)>& outcome_of) const;
  void RunNode(int node, bool free_only);

  const FileGraph& graph_;
  std::vector<Slot> slots_;
};

}  // namespace onnxferry::check
