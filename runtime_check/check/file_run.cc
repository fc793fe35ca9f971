#include "runtime_check/check/file_run.h"

#include <algorithm>
#include <utility>

#include "core/limits.h"

namespace onnxferry::check {

Difference Compare(const Tensor& source, const Outcome& file, const Standard& standard) {
  if (!file.tensor.defined()) return Mismatch("the file cannot be evaluated: " + file.failure);
  return Compare(source, file.tensor, standard);
}

FileRun::FileRun(const Layout& layout, const Tensors& feeds)
    : graph_(layout.file()), slots_(graph_.values().size()) {
  for (size_t i = 0; i < feeds.size(); ++i) slots_[i].guided.tensor = feeds[i];
  auto hold_reads = [&](const std::vector<int>& nodes) {
    for (int node : nodes) {
      for (int value : graph_.nodes()[node].reads) Hold(value);
    }
  };
  for (const Region& region : layout.regions()) {
    hold_reads(region.onnx_nodes);
    Hold(region.value);
  }
  hold_reads(layout.last_onnx_nodes());
  for (int output : graph_.outputs()) Hold(output);
}

Outcome FileRun::Guided(int value) const {
  const LazyTensor* initializer = graph_.values()[value].initializer;
  const Outcome& held = slots_[value].guided;
  return initializer && !held.tensor.defined() ? Outcome{initializer->Load()} : held;
}

Outcome FileRun::Free(int value) const {
  return Diverged(value) ? slots_[value].free : Guided(value);
}

void FileRun::Anchor(int value, const Tensor& source, double drift) {
  slots_[value] = {.guided = {source},
                   .free = drift > 0 ? Free(value) : Outcome(),
                   .diverged = drift > 0,
                   .drift = drift,
                   .holds = slots_[value].holds};
}

void FileRun::Release(int value) {
  if (--slots_[value].holds == 0) slots_[value] = {};
}

std::vector<Outcome> FileRun::Evaluate(int node,
                                       const std::function<Outcome(int)>& outcome_of) const {
  std::vector<Outcome> outcomes(graph_.nodes()[node].writes.size());
  std::string earlier_failure;
  try {
    Tensors results = graph_.Evaluate(node, [&](int value) {
      Outcome operand = outcome_of(value);
      if (!operand.tensor.defined()) Reject(earlier_failure = operand.failure);
      return std::move(operand.tensor);
    });
    for (size_t i = 0; i < outcomes.size(); ++i) outcomes[i].tensor = std::move(results.at(i));
  } catch (const TooManyElements& error) {
    throw PastLimit(error.what());
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kUnsupported) throw;
    for (Outcome& outcome : outcomes) {
      outcome.failure = earlier_failure.empty() ? error.what() : earlier_failure;
    }
  }
  return outcomes;
}

void FileRun::RunNode(int node, bool free_only) {
  const auto& [reads, writes, reads_elements] = graph_.nodes()[node];
  bool diverged = false;
  double drift = 0;
  std::map<int, Outcome> operands;  // So that both tracks share one load of each initializer.
  for (int value : reads) {
    operands[value] = Guided(value);
    const Tensor& free = slots_[value].free.tensor;
    const bool same_shape = free.defined() && free.shape() == operands[value].tensor.shape();
    if (!Diverged(value) || (!reads_elements && same_shape)) continue;
    diverged = true;
    drift = std::max(drift, Drift(value));
  }
  std::vector<Outcome> free(writes.size());
  if (diverged) {
    free = Evaluate(node, [&](int v) { return Diverged(v) ? Free(v) : operands[v]; });
  }
  const std::vector<Outcome> guided =
      diverged && free_only ? free : Evaluate(node, [&](int value) { return operands[value]; });
  for (size_t i = 0; i < writes.size(); ++i) {
    if (writes[i] == FileGraph::kNone) continue;
    Slot& slot = slots_[writes[i]];
    if (slot.holds > 0) slot = {guided[i], free[i], diverged, drift, slot.holds};
  }
  for (int value : reads) Release(value);
}

void FileRun::Run(std::span<const int> nodes) {
  for (int node : nodes) RunNode(node, /*free_only=*/false);
}

void FileRun::RunFree(std::span<const int> nodes) {
  for (int node : nodes) RunNode(node, /*free_only=*/true);
}

void FileRun::Skip(std::span<const int> nodes) {
  for (int node : nodes) {
    for (int value : graph_.nodes()[node].reads) Release(value);
  }
}

Outcome FileRun::Replay(std::span<const int> nodes, int result,
                        std::map<int, Outcome> substitutes) const {
  auto outcome_of = [&](int value) {
    const auto found = substitutes.find(value);
    return found == substitutes.end() ? Guided(value) : found->second;
  };
  for (int node : nodes) {
    const std::vector<Outcome> outcomes = Evaluate(node, outcome_of);
    for (size_t i = 0; i < outcomes.size(); ++i) {
      substitutes.try_emplace(graph_.nodes()[node].writes[i], outcomes[i]);
    }
  }
  return outcome_of(result);
}

}  // namespace onnxferry::check
