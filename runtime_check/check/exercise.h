#pragma once

// A comparison of two tensors that are constant, empty or all NaN says little about the operators
// behind them. This keeps track of the source nodes that have shown more.

#include <map>
#include <vector>

#include "runtime_check/check/layout.h"

namespace onnxferry::check {

class Exercise {
 public:
  explicit Exercise(const Layout& layout);

  // Takes note of a source tensor that was compared with the file's.
  void Observe(Edge edge, const Tensor& tensor);

  // A node is fixed if the elements of the model's inputs have no bearing on it.
  bool IsFixed(int node) const { return states_[node] == State::kFixed; }
  void MarkFixed(int node) { states_[node] = State::kFixed; }
  // Marks a node fixed if all that it reads is.
  void Propagate(int node);

  bool IsUnproven(int node) const { return states_[node] == State::kUnproven; }
  std::vector<int> Unproven() const;

 private:
  enum class State : std::uint8_t { kNotCompared, kUnproven, kExercised, kFixed };

  const SourceGraph& graph_;
  std::vector<State> states_;
  std::map<Edge, double> constants_;  // What an edge has been filled with so far.
};

// Whether all elements are equal or NaN.
bool IsUniform(const Tensor& tensor);

}  // namespace onnxferry::check
