// Decides which samples to run.

#include "runtime_check/check/check.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "absl/strings/str_join.h"
#include "core/limits.h"
#include "runtime_check/check/edge_samples.h"
#include "runtime_check/check/feeds.h"
#include "runtime_check/check/lockstep.h"
#include "runtime_check/check/source_run.h"
#include "runtime_check/check/traits.h"

namespace onnxferry {
namespace check {
namespace {

using Plan = std::vector<InputPlan>;

// A model this small gets a sample from every range, since they cost next to nothing.
constexpr int64_t kCheapElements = 500'000;
// The most further samples that are spent on nodes that none has exercised yet.
constexpr int kRetries = 3;
// Samples of edge values stop at this many, or before they have read this many elements.
constexpr int kEdgeSamples = 350;
constexpr int64_t kEdgeElements = 2'000'000;
// They leave out sizes that are both this many times dearer than the cheapest, and not this cheap.
constexpr int64_t kEdgeGrowth = 2;
constexpr int64_t kEdgeSampleElements = 10'000;
// They also stop once they have run this many nodes of the file, but not before the first 50.
constexpr int64_t kEdgeSteps = 40'000;
constexpr int kFewestEdgeSamples = 50;

std::string Describe(const NamedTensors& sample) {
  return absl::StrJoin(sample, ", ", [](std::string* text, const NamedTensor& input) {
    absl::StrAppend(text, input.name, "=", ToString(input.tensor.type()));
  });
}

class Checker {
 public:
  Checker(const SourceGraph& graph, const References& references, const OnnxModel& onnx,
          const CheckOptions& options)
      : outline_{.graph = {.inputs = onnx.graph.inputs}},
        file_outputs_(onnx.graph.outputs.size()),
        layout_(graph, references, options.evaluate ? onnx : outline_),
        shared_(layout_, references),
        options_(options) {}

  CheckResult Run() {
    const size_t expected = layout_.source().outputs.size();
    if (expected != file_outputs_) {
      shared_.findings.AddMisfit(
          "outputs", absl::StrCat("the source has ", expected, " outputs and the file has ",
                                  file_outputs_, "; choose the source's with --output"));
    }
    for (const NamedTensors& sample : options_.samples) RunGiven(sample);
    for (const Plan& plan : options_.plans) RunPlan(plan);
    RunExtraSamples();
    RunEdgeSamples();
    if (options_.progress) options_.progress(1);

    CheckResult result = shared_.findings.Result();
    if (result.passed) result.unproven = shared_.Unproven();
    return result;
  }

 private:
  void RunGiven(const NamedTensors& sample) {
    NamedTensors ordered;
    for (int id : layout_.source().LiveInputs()) {
      const std::string& name = layout_.source().nodes[id].name;
      const auto found = std::ranges::find(sample, name, &NamedTensor::name);
      Require(found != sample.end(), "the sample has no array for the input \"", name,
              "\"; it holds ", Describe(sample));
      ordered.push_back(*found);
    }
    RunSample(ordered, Sample::Kind::kGiven);
  }

  // Draws from one range after another until the source takes the sample.
  void RunPlan(const Plan& plan) {
    for (int attempt = 1; !TryDrawnSample(plan); ++attempt) {
      if (attempt < kRanges) continue;
      // The user's sample can stand in for these sizes, and so can two other sets of sizes.
      if (!options_.samples.empty() || samples_run_ >= 2) return;
      Reject("the model takes none of the random inputs that were tried (", rejection_,
             "); give it a real one with --sample");
    }
  }

  bool TryDrawnSample(const Plan& plan) {
    const int round = rounds_++;
    const auto draw = [&](size_t input, uint64_t seed) {
      const bool avoid_grid =
          round % kRanges == kGridRound && IsFloat(plan[input].dtype) && NeedsGenericValues();
      return Draw(plan[input], avoid_grid ? 0 : round, seed);
    };
    const int64_t before = shared_.elements;
    if (!TrySample(plan, Sample::Kind::kDrawn, draw)) return false;
    costs_[&plan] = shared_.elements - before;
    return true;
  }

  bool NeedsGenericValues() const {
    return std::ranges::any_of(layout_.live_nodes(), [&](int id) {
      return HasOperatorWith(layout_.source(), layout_.source().nodes[id], kNeedsGenericValues);
    });
  }

  // Returns whether the source takes the sample.
  bool TrySample(const Plan& plan, Sample::Kind kind,
                 const std::function<Tensor(size_t input, uint64_t seed)>& draw) {
    const uint64_t seed = Subseed(options_.seed, samples_drawn_++);
    NamedTensors sample;
    for (size_t input = 0; input < plan.size(); ++input) {
      sample.push_back({plan[input].name, draw(input, Subseed(seed, input))});
    }
    try {
      RunSample(sample, kind);
      return true;
    } catch (const SourceRejects& error) {
      rejection_ = error.what();
      return false;
    }
  }

  void RunExtraSamples() {
    const auto unproven = [&] { return !shared_.Unproven().empty(); };
    if (options_.plans.empty()) {
      const bool can_probe = !layout_.source().attributes.contains(kDependentInputs);
      if (can_probe && unproven()) RunGiven(options_.samples.back());
      return;
    }
    for (int extra = 0; shared_.findings.passed(); ++extra) {
      const bool cheap = rounds_ < kRanges && shared_.elements < kCheapElements;
      if (!cheap && (extra >= kRetries || !unproven())) return;
      TryDrawnSample(options_.plans[rounds_ % options_.plans.size()]);
    }
  }

  // A file without regions gets none, since edge values have one answer only in some operators.
  void RunEdgeSamples() {
    if (costs_.empty() || options_.plans[0].empty() || layout_.regions().empty()) return;
    const int64_t cheapest = std::ranges::min(std::views::values(costs_));
    std::erase_if(costs_, [&](const auto& plan) {
      return plan.second > std::max(kEdgeGrowth * cheapest, kEdgeSampleElements);
    });
    const int64_t last_start = shared_.elements + kEdgeElements - cheapest;
    const EdgeSampler sampler(layout_.file().model().graph);
    const int64_t rounds = std::clamp<int64_t>(kEdgeSteps / (layout_.file().nodes().size() + 1),
                                               kFewestEdgeSamples, kEdgeSamples);
    for (int round = 0; round < rounds && shared_.elements < last_start; ++round) {
      // By lot, so that no kind of edge value meets only one set of sizes.
      const auto lot = static_cast<int64_t>(Subseed(options_.seed, round) % costs_.size());
      const Plan& plan = *std::next(costs_.begin(), lot)->first;
      const auto draw = [&](size_t input, uint64_t seed) {
        return sampler.Draw(plan, input, round, seed);
      };
      try {
        TrySample(plan, Sample::Kind::kEdges, draw);
      } catch (const PastLimit&) {
        continue;  // An extreme value was read as a size.
      }
    }
  }

  void RunSample(const NamedTensors& inputs, Sample::Kind kind) {
    if (!shared_.findings.passed()) return;
    const Feeds feeds = FeedsFor(layout_.file().model().graph, inputs);
    if (!feeds.misfit.empty()) {
      // A file that takes ids as integers has no use for fractions.
      if (kind == Sample::Kind::kEdges) return;
      return shared_.findings.AddMisfit(feeds.misfit_input, feeds.misfit);
    }

    Sample sample = {
        .kind = kind, .file_inputs = feeds.tensors, .progress = [this](double x) { Report(x); }};
    for (const NamedTensor& input : inputs) sample.source_inputs.push_back(input.tensor);
    if (kind == Sample::Kind::kEdges) return RunInLockstep(shared_, sample);
    if (samples_run_ >= PlannedSamples()) sample.probe_seed = Subseed(~options_.seed, samples_run_);
    if (samples_run_ == 0 && !options_.saved_outputs.empty()) {
      sample.witnesses.push_back({"as saved", options_.saved_outputs, true});
    }
    const std::string failure = options_.runtime ? AskRuntime(sample) : "";
    RunInLockstep(shared_, sample);
    // Only now is it known that the source takes the sample.
    if (!failure.empty()) shared_.findings.AddMisfit("ONNX Runtime", failure);
    shared_.findings.AddSample(Describe(inputs));
    ++samples_run_;
  }

  // Adds the runtime's outputs to the sample, or returns why there are none.
  std::string AskRuntime(Sample& sample) const {
    NamedTensors feeds;
    for (const OnnxValueInfo& input : layout_.file().model().graph.inputs) {
      feeds.push_back({input.name, sample.file_inputs[feeds.size()]});
    }
    try {
      sample.witnesses.push_back({"in ONNX Runtime", options_.runtime(feeds)});
      sample.witnesses.back().outputs.resize(file_outputs_);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }

  size_t PlannedSamples() const { return options_.samples.size() + options_.plans.size(); }

  void Report(double share_of_sample) {
    done_ = std::clamp((samples_run_ + share_of_sample) / PlannedSamples(), done_, 1.0);
    if (options_.progress) options_.progress(done_);
  }

  const OnnxModel outline_;  // Stands in for a file that is not evaluated.
  const size_t file_outputs_;
  const Layout layout_;
  Shared shared_;
  const CheckOptions& options_;
  std::map<const Plan*, int64_t> costs_;  // The elements that a sample of it read.
  int rounds_ = 0;
  int samples_drawn_ = 0;
  size_t samples_run_ = 0;
  double done_ = 0;
  std::string rejection_;
};

}  // namespace
}  // namespace check

CheckResult Check(const SourceModel& source, const References& references, const OnnxModel& onnx,
                  const CheckOptions& options) {
  Require(!options.plans.empty() || !options.samples.empty(), "the check needs a sample");
  return check::Checker(source.graph, references, onnx, options).Run();
}

}  // namespace onnxferry
