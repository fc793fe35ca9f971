#include "api/internal/rejected.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_join.h"
#include "api/render/wording.h"
#include "runtime_check/check/feeds.h"
#include "runtime_check/onnx/evaluator.h"

namespace onnxferry {
namespace {

constexpr size_t kFaultsShown = 3;

bool HasNaN(const NamedTensor& output) {
  return IsFloat(output.tensor.dtype()) &&
         std::ranges::any_of(output.tensor.ToVector<double>(), [](double x) { return x != x; });
}

std::string Outcome(const OnnxModel& onnx, const NamedTensors& inputs) {
  // The file's inputs may have been renamed.
  NamedTensors feeds;
  for (const Tensor& tensor : check::FeedsFor(onnx.graph, inputs).tensors) {
    feeds.push_back({onnx.graph.inputs[feeds.size()].name, tensor});
  }
  try {
    Strings answered;
    for (const NamedTensor& output : Evaluate(onnx, feeds)) {
      if (!HasNaN(output)) answered.push_back(output.name);
    }
    if (answered.empty()) return "The file gives NaN for them.";
    return absl::StrCat("The file gives them a meaningless ", absl::StrJoin(answered, " and "),
                        ", and no error.");
  } catch (const Error&) {
    return "The file fails on them too.";
  }
}

}  // namespace

Strings NotesOnRejected(const OnnxModel& onnx, const std::vector<RejectedSample>& rejected) {
  std::map<std::string, Strings> faults_by_outcome;
  for (const RejectedSample& sample : rejected) {
    faults_by_outcome[Outcome(onnx, sample.inputs)].push_back(sample.fault);
  }
  Strings notes;
  for (const auto& [outcome, faults] : faults_by_outcome) {
    const std::string some = absl::StrJoin(render::Abridged(faults, kFaultsShown), ", ");
    notes.push_back(absl::StrCat("The model rejects rows with ", some, ". ", outcome));
  }
  return notes;
}

}  // namespace onnxferry
