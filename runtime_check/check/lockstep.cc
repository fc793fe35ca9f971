#include "runtime_check/check/lockstep.h"

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "runtime_check/check/edge_samples.h"
#include "runtime_check/check/feeds.h"
#include "runtime_check/check/file_run.h"
#include "runtime_check/check/near_ties.h"
#include "runtime_check/check/probe.h"
#include "runtime_check/check/source_run.h"

namespace onnxferry::check {
namespace {

// The drift of a value that is wrong, and of all that follows from it.
constexpr double kAstray = std::numeric_limits<double>::infinity();

// A region that reads this many elements is worth evaluating once instead of on both tracks.
constexpr int64_t kCostlyElements = 50'000;
// From this many, it is not worth evaluating a second time at the same shapes.
constexpr int64_t kVeryCostlyElements = 4'000'000;
// The most drift at which the free track is likely to meet a region's own tolerance.
constexpr double kSlightDrift = 0.05;
// The share of that tolerance within which it must stay, so that drift cannot hide a fault.
constexpr double kClearPass = 0.5;

class Lockstep {
 public:
  Lockstep(Shared& shared, const Sample& sample)
      : shared_(shared),
        layout_(shared.layout),
        sample_(sample),
        source_(layout_, shared.references, sample.source_inputs),
        file_(layout_, sample.file_inputs) {
    if (sample.probe_seed) PlanProbes();
  }

  void Run() {
    const absl::Cleanup count_work = [this] { shared_.elements += source_.elements_read(); };
    const std::vector<int>& nodes = layout_.live_nodes();
    auto region = layout_.regions().begin();
    for (size_t done = 0; done < nodes.size(); ++done) {
      sample_.progress(static_cast<double>(done) / nodes.size());
      if (at_edges() && !HasOneAnswerAt(nodes[done])) {
        if (NeedsModerateValues(layout_, nodes[done])) return;
        undecided_.insert(nodes[done]);
      }
      source_.Run(nodes[done]);
      shared_.bodies.Check(nodes[done], source_, sample_, shared_);
      shared_.exercise.Propagate(nodes[done]);
      for (; region != layout_.regions().end() && region->step == nodes[done]; ++region) {
        if (!at_edges()) {
          Visit(*region);
        } else if (!VisitAtEdges(*region)) {
          return;
        }
      }
      source_.ReleaseAfter(nodes[done]);
    }
    if (at_edges()) return;
    file_.Run(layout_.last_onnx_nodes());
    for (int i = 0; i < std::ssize(layout_.file().outputs()); ++i) CheckOutput(i);
    for (const Witness& witness : sample_.witnesses) {
      for (int i = 0; i < std::ssize(witness.outputs); ++i) Hear(witness, i);
    }
  }

 private:
  bool at_edges() const { return sample_.kind == Sample::Kind::kEdges; }

  bool HasOneAnswerAt(int node) const {
    const std::vector<Edge>& inputs = layout_.source().nodes[node].inputs;
    return std::ranges::all_of(std::views::iota(size_t{0}, inputs.size()), [&](size_t slot) {
      return layout_.IsParameter(inputs[slot]) || shared_.exercise.IsFixed(inputs[slot].node) ||
             HasOneAnswer(layout_, node, static_cast<int>(slot), source_.Get(inputs[slot]));
    });
  }

  // Returns whether the sample can go on.
  bool VisitAtEdges(const Region& region) {
    const Span& span = region.span;
    if (std::ranges::any_of(span.nodes, [&](int node) { return undecided_.contains(node); })) {
      if (!region.entries) return false;  // Later regions read what this one makes on the way.
      file_.Skip(region.onnx_nodes);
      file_.Anchor(region.value, source_.Get(span.result), 0);
    } else if (span.nodes.empty()) {
      file_.Run(region.onnx_nodes);
    } else {
      file_.Run(region.onnx_nodes);
      const Tensor expected = source_.Get(span.result);
      const Outcome actual = file_.Guided(region.value);
      const Standard standard = source_.RegionStandard(span);
      Difference difference = Compare(expected, actual, standard);
      if (!difference.passed() &&
          !IsLostInOperands(source_, span, expected, actual.tensor, standard) &&
          !RoundingExplains(source_, span, {}, expected, actual.tensor, standard)) {
        difference.detail += ", on a sample of edge values";
        shared_.findings.AddRegion(span.result, difference);
      }
      file_.Anchor(region.value, expected, 0);
    }
    file_.Release(region.value);
    return true;
  }

  void PlanProbes() {
    for (const Region& region : layout_.regions()) {
      if (!shared_.exercise.IsUnproven(region.span.result.node)) continue;
      if (const std::optional<Probe> probe = PlanProbe(layout_, region)) {
        for (int value : probe->reads) file_.Hold(value);
        probes_[&region] = *probe;
      }
    }
  }

  void Visit(const Region& region) {
    if (region.span.nodes.empty()) {
      file_.Run(region.onnx_nodes);
      layout_.IsParameter(region.span.result) ? CheckParameter(region) : CheckInput(region);
    } else if (RepeatsCostlyWork(region)) {
      file_.Skip(region.onnx_nodes);
      file_.Anchor(region.value, source_.Get(region.span.result), 0);
    } else {
      CheckOperators(region);
    }
    if (const auto probe = probes_.find(&region); probe != probes_.end()) {
      RunProbe(region, probe->second);
      for (int value : probe->second.reads) file_.Release(value);
    }
    file_.Release(region.value);
  }

  // The head of a two-stage detector has the same shapes whatever the size of the image.
  bool RepeatsCostlyWork(const Region& region) {
    if (!IsPlainSum(region, kVeryCostlyElements)) return false;
    std::vector<Shape> shapes;
    for (int entry : *region.entries) {
      const FileGraph::Value& value = layout_.file().values()[entry];
      if (value.initializer) continue;
      if (!value.varies) return false;  // It may hold sizes.
      shapes.push_back(file_.Guided(entry).tensor.shape());
    }
    const auto [last, is_first] = shared_.compared_at.try_emplace(&region);
    return std::exchange(last->second, shapes) == shapes && !is_first &&
           sample_.kind == Sample::Kind::kDrawn &&
           !shared_.exercise.IsUnproven(region.span.result.node);
  }

  bool IsPlainSum(const Region& region, int64_t least_elements) const {
    return region.entries && region.span.agreement == Agreement::kSummed && !region.span.decides &&
           source_.ElementsReadBy(region.span) >= least_elements;
  }

  // The region's result on the guided track, or on the free one if even that clearly passes.
  Outcome Evaluate(const Region& region, const Tensor& expected) {
    const auto drift = [&](int entry) { return file_.Drift(entry); };
    if (!IsPlainSum(region, kCostlyElements) || region.entries->empty() ||
        std::ranges::max(*region.entries | std::views::transform(drift)) > kSlightDrift) {
      file_.Run(region.onnx_nodes);
      return file_.Guided(region.value);
    }
    for (int entry : *region.entries) file_.Hold(entry);
    file_.RunFree(region.onnx_nodes);
    Outcome outcome = file_.Free(region.value);
    if (file_.Diverged(region.value) &&
        Compare(expected, outcome, source_.RegionStandard(region.span)).share() > kClearPass) {
      outcome = file_.Replay(region.onnx_nodes, region.value, {});
    }
    for (int entry : *region.entries) file_.Release(entry);
    return outcome;
  }

  void CheckParameter(const Region& region) {
    if (!shared_.first_sample) return;
    const Edge edge = region.span.result;
    Difference difference = Compare(source_.Get(edge), file_.Guided(region.value), {});
    if (difference.passed()) return;
    difference.detail = absl::StrCat("parameter \"", layout_.source().nodes[edge.node].name,
                                     "\" differs: ", difference.detail);
    shared_.findings.AddRegion({region.step, 0}, difference);
  }

  void CheckInput(const Region& region) {
    const Tensor expected = source_.Get(region.span.result);
    Outcome actual = file_.Guided(region.value);
    if (IsFloat(expected.dtype()) && IsInteger(actual.tensor.dtype())) {
      actual.tensor = actual.tensor.As(expected.dtype());
    }
    const Difference difference = Compare(expected, actual, {});
    if (!difference.passed()) shared_.findings.AddRegion(region.span.result, difference);
  }

  void CheckOperators(const Region& region) {
    const Span& span = region.span;
    const Tensor expected = source_.Get(span.result);
    const bool passed = Judge(span, {}, expected, Evaluate(region, expected));
    if (shared_.first_sample && !layout_.file().values()[region.value].varies &&
        !shared_.exercise.IsFixed(span.result.node) &&
        IgnoresElements(span, source_, shared_.exercise)) {
      shared_.exercise.MarkFixed(span.result.node);
    }
    if (passed) {
      file_.Anchor(region.value, expected, DriftAfter(region, expected));
    } else if (!layout_.AnchoredBefore(region.value, region)) {
      file_.Anchor(region.value, expected, kAstray);
    }
  }

  bool Judge(const Span& span, const Substitutes& substitutes, const Tensor& expected,
             const Outcome& actual) {
    const Standard standard = source_.RegionStandard(span);
    Difference difference = Compare(expected, actual, standard);
    Reconsider(difference, span, substitutes, expected, actual, standard);
    if (!difference.passed() && !substitutes.empty()) {
      difference.detail += ", when the node is fed random tensors";
    }
    shared_.findings.AddRegion(span.result, difference);
    shared_.exercise.Observe(span.result, expected);
    return difference.passed();
  }

  void Reconsider(Difference& difference, const Span& span, const Substitutes& substitutes,
                  const Tensor& expected, const Outcome& actual, const Standard& standard) {
    if (difference.passed() ||
        !RoundingExplains(source_, span, substitutes, expected, actual.tensor, standard)) {
      return;
    }
    if (span.decides) shared_.findings.AddNearTie();
    difference = {difference.tolerance, difference.tolerance};
  }

  // How far the free track is from the source after a region that passed. Where it has to go on
  // from the source's value, that is not at all.
  double DriftAfter(const Region& region, const Tensor& expected) {
    const double before = file_.Drift(region.value);
    if (region.span.agreement == Agreement::kRandom) return before > 1 ? before : 0;
    const Standard standard = source_.EndToEndStandard(region.span.result);
    const double after = Compare(expected, file_.Free(region.value), standard).share();
    // The region is right and its inputs were close, so a jump is a tipped decision or an
    // ill-conditioned step. Error that builds up little by little is left to show at the outputs.
    const bool jumped = before <= 1 && after > 1 && (region.span.decides || after > 2 * before);
    if (!jumped) return after;
    if (file_.Diverged(region.value) || region.span.agreement == Agreement::kQuantized) {
      shared_.findings.AddNearTie();
    }
    return 0;
  }

  void RunProbe(const Region& region, const Probe& probe) {
    const Span& span = region.span;
    // The positive range comes first, since it suits scores, coordinates and ids alike.
    for (int round = kPositiveRound; round < kPositiveRound + kRanges; ++round) {
      if (!shared_.exercise.IsUnproven(span.result.node)) return;
      const Substitutes substitutes = DrawSubstitutes(layout_, span, source_, shared_.exercise,
                                                      round, Subseed(*sample_.probe_seed, round));
      if (substitutes.empty()) return;
      const std::optional<Tensor> expected = source_.Replay(span, substitutes);
      if (!expected) continue;
      std::map<int, Outcome> values;
      for (const auto& [edge, tensor] : substitutes) values[layout_.ValueOf(edge)] = {tensor};
      Judge(span, substitutes, *expected, file_.Replay(probe.onnx_nodes, region.value, values));
    }
  }

  void CheckOutput(int position) {
    const Edge edge = layout_.source().outputs[position].edge;
    const Tensor expected = source_.Get(edge);
    const Outcome actual = file_.Free(layout_.file().outputs()[position]);
    const Standard standard =
        source_.EndToEndStandard(edge, layout_.UnanchoredSpan(edge).agreement);
    Difference difference = Compare(expected, actual, standard);
    if (!difference.passed() && shared_.findings.passed()) {
      Reconsider(difference, layout_.WholeSpan(edge), {}, expected, actual, standard);
    }
    const OnnxValueInfo& declared = layout_.file().model().graph.outputs[position];
    if (difference.passed() && shared_.types_are_declared && !Fits(actual.tensor, declared)) {
      difference = Mismatch(absl::StrCat("the file declares ", ToString(declared.type),
                                         ", but gives ", ToString(actual.tensor.type())));
    }
    shared_.findings.AddOutput(position, difference);
    shared_.exercise.Observe(edge, expected);
  }

  void Hear(const Witness& witness, int position) {
    Tensor told = witness.outputs[position];
    if (!told.defined()) return;
    const Edge edge = layout_.source().outputs[position].edge;
    const Tensor ours = source_.Get(edge);
    if (witness.from_source && IsFloat(told.dtype())) told = told.As(ours.dtype());
    const Span span = layout_.WholeSpan(edge);
    const Standard standard = source_.EndToEndStandard(edge, span.agreement);
    Difference difference =
        witness.from_source ? Compare(told, ours, standard) : Compare(ours, told, standard);
    Reconsider(difference, span, {}, ours, {told}, standard);
    shared_.findings.AddOutput(position, difference, witness.label);
    shared_.exercise.Observe(edge, ours);
  }

  Shared& shared_;
  const Layout& layout_;
  const Sample& sample_;
  SourceRun source_;
  FileRun file_;
  std::map<const Region*, Probe> probes_;
  std::set<int> undecided_;  // The nodes that have no one answer for this sample.
};

}  // namespace

Shared::Shared(const Layout& of_model, const References& of_framework)
    : layout(of_model),
      references(of_framework),
      findings(layout.source()),
      exercise(layout),
      bodies(layout, references) {}

std::vector<std::string> Shared::Unproven() const {
  std::vector<std::string> names = bodies.Unproven();
  for (int node : exercise.Unproven()) names.push_back(layout.source().nodes[node].name);
  return names;
}

void RunInLockstep(Shared& shared, const Sample& sample) {
  Lockstep(shared, sample).Run();
  if (sample.kind != Sample::Kind::kEdges) shared.first_sample = false;
}

}  // namespace onnxferry::check
