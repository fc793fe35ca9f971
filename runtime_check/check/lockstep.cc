#include "runtime_check/check/lockstep.h"

#include <limits>
#include <map>

#include "runtime_check/check/feeds.h"
#include "runtime_check/check/file_run.h"
#include "runtime_check/check/near_ties.h"
#include "runtime_check/check/probe.h"
#include "runtime_check/check/source_run.h"

namespace onnxferry::check {
namespace {

// The drift of a value that is wrong, and of all that follows from it.
constexpr double kAstray = std::numeric_limits<double>::infinity();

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
    const std::vector<int>& nodes = layout_.live_nodes();
    auto region = layout_.regions().begin();
    for (size_t done = 0; done < nodes.size(); ++done) {
      sample_.progress(static_cast<double>(done) / nodes.size());
      source_.Run(nodes[done]);
      shared_.bodies.Check(nodes[done], source_, sample_, shared_);
      shared_.exercise.Propagate(nodes[done]);
      for (; region != layout_.regions().end() && region->step == nodes[done]; ++region) {
        Visit(*region);
      }
      source_.ReleaseAfter(nodes[done]);
    }
    file_.Run(layout_.last_onnx_nodes());
    for (int i = 0; i < std::ssize(layout_.file().outputs()); ++i) CheckOutput(i);
    for (const Witness& witness : sample_.witnesses) {
      for (int i = 0; i < std::ssize(witness.outputs); ++i) Hear(witness, i);
    }
    shared_.elements += source_.elements_read();
  }

 private:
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
    file_.Run(region.onnx_nodes);
    if (layout_.IsParameter(region.span.result)) {
      if (shared_.first_sample) CheckParameter(region);
    } else if (region.span.nodes.empty()) {
      CheckInput(region);
    } else {
      CheckOperators(region);
    }
    if (const auto probe = probes_.find(&region); probe != probes_.end()) {
      RunProbe(region, probe->second);
      for (int value : probe->second.reads) file_.Release(value);
    }
    file_.Release(region.value);
  }

  void CheckParameter(const Region& region) {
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
    const bool passed = Judge(span, {}, expected, file_.Guided(region.value));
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
  shared.first_sample = false;
}

}  // namespace onnxferry::check
