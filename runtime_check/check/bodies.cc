#include "runtime_check/check/bodies.h"

#include <algorithm>
#include <utility>

#include "runtime_check/check/body_model.h"
#include "runtime_check/check/lockstep.h"

namespace onnxferry::check {
namespace {

// Sizes that are left open are deduced for a model's main graph only.
References WithoutDeduction(References references) {
  references.deduce_types = nullptr;
  return references;
}

}  // namespace

// One copy of a subgraph in the file. There may be several: a loop's condition is tested once
// before the loop and then after each step. The first copy is checked on the subgraph's first
// visit, and the last copy on its last.
class Bodies::Body {
 public:
  Body(BodyModel model, const AnchoredBody& place, const References& references)
      : model_(std::move(model)),
        place_(place),
        references_(WithoutDeduction(references)),
        layout_(model_.source, references_, model_.onnx),
        shared_(layout_, references_) {
    shared_.types_are_declared = false;
  }

  void Check(const SourceRun& source, const Sample& outer_sample, Shared& outer) {
    const std::vector<Tensors>& visits = source.VisitsTo(place_.site.subgraph);
    if (place_.is_first_copy && !visits.empty()) Run(visits.front(), source, outer_sample, outer);
    if (place_.is_last_copy && visits.size() > 1) Run(visits.back(), source, outer_sample, outer);
    if (shared_.findings.passed()) return;
    Comparison fault = *shared_.findings.Result().first_fault;
    const SourceNode& owner = outer.layout.source().nodes[place_.site.node];
    fault.edge = {place_.site.node};
    absl::StrAppend(&fault.detail, ", inside node \"", owner.name, "\" (", owner.op, ")");
    outer.findings.NoteFault(fault);
  }

  std::vector<std::string> Unproven() const {
    if (!place_.is_last_copy) return {};
    if (!rejected_ || !shared_.first_sample) return shared_.Unproven();
    std::vector<std::string> names;
    for (const SourceOutput& output : model_.source.outputs) {
      names.push_back(model_.source.nodes[output.edge.node].name);
    }
    return names;
  }

 private:
  void Run(const Tensors& visit, const SourceRun& source, const Sample& outer_sample,
           const Shared& outer) {
    Sample sample = {.kind = outer_sample.kind,
                     .file_inputs = Tensors(model_.onnx.graph.inputs.size()),
                     .probe_seed = outer_sample.probe_seed};
    const auto feed = [&](int value, const Tensor& tensor) {
      if (value >= 0 && value < std::ssize(sample.file_inputs)) sample.file_inputs[value] = tensor;
    };
    const auto feed_outer = [&](int value, const Tensor& tensor) {
      feed(layout_.file().Find(outer.layout.file().values()[value].name), tensor);
    };
    for (int i = 0; i < std::ssize(outer_sample.file_inputs); ++i) {
      feed_outer(i, outer_sample.file_inputs[i]);
    }
    auto next = visit.begin();
    for (int id = 0; id < std::ssize(model_.source.nodes) && next != visit.end(); ++id) {
      if (model_.source.nodes[id].kind != SourceNode::Kind::kInput) continue;
      const Tensor& tensor = *next++;
      if (!std::ranges::binary_search(layout_.live_nodes(), id)) continue;
      sample.source_inputs.push_back(tensor);
      feed(layout_.ValueOf({id}), tensor);
    }
    // A value from outside keeps its meaning there, so that a body which reads the wrong one fails.
    for (Edge operand : outer.layout.source().nodes[place_.site.node].inputs) {
      const int value = outer.layout.ValueOf(operand);
      if (value != FileGraph::kNone) feed_outer(value, source.Get(operand));
    }
    if (sample.source_inputs.size() < model_.source.LiveInputs().size()) return;
    try {
      RunInLockstep(shared_, sample);
    } catch (const SourceRejects&) {
      // A branch need not work on the inputs that its condition keeps from it.
      rejected_ = true;
    }
  }

  const BodyModel model_;
  const AnchoredBody place_;
  const References references_;
  const Layout layout_;
  Shared shared_;
  bool rejected_ = false;
};

Bodies::Bodies(const Layout& layout, const References& references) {
  const OnnxModel& file = layout.file().model();
  for (const AnchoredBody& body : LoadAnchoredBodies(layout.source(), file)) {
    const SourceGraph& subgraph =
        layout.source().nodes[body.site.node].subgraphs[body.site.subgraph];
    if (std::optional<BodyModel> model = CutOut(file, subgraph, body)) {
      bodies_.emplace(body.site.node, std::make_unique<Body>(*std::move(model), body, references));
    }
  }
}

Bodies::~Bodies() = default;

void Bodies::Check(int node, const SourceRun& source, const Sample& sample, Shared& outer) {
  for (auto [body, end] = bodies_.equal_range(node); body != end; ++body) {
    body->second->Check(source, sample, outer);
  }
}

std::vector<std::string> Bodies::Unproven() const {
  std::vector<std::string> names;
  for (const auto& [node, body] : bodies_) {
    std::ranges::move(body->Unproven(), std::back_inserter(names));
  }
  return names;
}

}  // namespace onnxferry::check
