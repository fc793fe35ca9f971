#include "api/internal/deviation.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "api/internal/inputs.h"
#include "runtime_check/check/samples.h"
#include "runtime_check/onnx/evaluator.h"

namespace onnxferry {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double Distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? kInfinity : std::abs(a - b);
}

void Widen(Deviation& deviation, const Tensor& expected, const Tensor& actual) {
  if (expected.shape() != actual.shape()) {
    deviation.largest_difference = kInfinity;
    return;
  }
  if (expected.dtype() == kString) return;
  const std::vector<double> wanted = expected.ToVector<double>();
  const std::vector<double> found = actual.ToVector<double>();
  for (size_t i = 0; i < wanted.size(); ++i) {
    deviation.largest_difference =
        std::max(deviation.largest_difference, Distance(wanted[i], found[i]));
    if (std::isfinite(wanted[i])) {
      deviation.largest_value = std::max(deviation.largest_value, std::abs(wanted[i]));
    }
  }
}

bool Overflowed(const Tensor& expected, const Tensor& actual) {
  if (!IsFloat(expected.dtype()) || expected.shape() != actual.shape()) return false;
  const auto stays_finite = [](double a, double b) {
    return !std::isfinite(a) || std::isfinite(b);
  };
  return !std::ranges::equal(expected.ToVector<double>(), actual.ToVector<double>(), stays_finite);
}

NamedTensors DrawSample(const std::vector<InputPlan>& plan, int round, uint64_t seed) {
  NamedTensors sample;
  for (const InputPlan& input : plan) {
    sample.push_back({input.name, check::Draw(input, round, seed + sample.size())});
  }
  return sample;
}

}  // namespace

Deviations MeasureDeviations(const Source& source, const std::vector<std::vector<InputPlan>>& plans,
                             uint64_t seed, const OnnxModel& onnx) {
  std::vector<NamedTensors> samples = source.samples;
  for (int round = 0; source.samples.empty() && round < check::kRanges; ++round) {
    samples.push_back(DrawSample(plans[round % plans.size()], round, seed));
  }

  const SourceGraph& graph = *source.unconverted;
  Deviations result;
  std::vector<Deviation>& deviations = result.of_outputs;
  for (const SourceOutput& output : graph.outputs) deviations.push_back({.output = output.name});
  for (const NamedTensors& sample : samples) {
    const NamedTensors expected = RunSource(graph, source.references, FitSample(graph, sample));
    const NamedTensors actual = Evaluate(onnx, sample);
    for (size_t i = 0; i < deviations.size(); ++i) {
      Widen(deviations[i], expected[i].tensor, actual[i].tensor);
      if (Overflowed(expected[i].tensor, actual[i].tensor))
        result.overflowed = deviations[i].output;
    }
  }
  return result;
}

}  // namespace onnxferry
