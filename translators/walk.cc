#include "translators/walk.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/limits.h"
#include "onnx_emit/graph.h"

namespace onnxferry {
namespace {

using Kind = SourceNode::Kind;

// A translation may start again this often, and then until it has made this many more nodes.
constexpr int64_t kRepeats = 20;
constexpr int64_t kNodesForRepeats = 500'000;

// node "head_sum" (sum), input float32[N,10], axis=(3,)
std::string Describe(const SourceNode& node, const Values& inputs) {
  constexpr size_t kMaxInputsShown = 6;
  constexpr size_t kMaxAttributeLength = 80;
  std::string text = absl::StrCat("node \"", node.name, "\" (", node.op, ")");
  for (size_t i = 0; i < std::min(inputs.size(), kMaxInputsShown); ++i) {
    const char* lead = i > 0 ? " " : inputs.size() == 1 ? ", input " : ", inputs ";
    absl::StrAppend(&text, lead, ToString(inputs[i].type()));
  }
  if (inputs.size() > kMaxInputsShown) text += " ...";
  for (const auto& [name, attribute] : node.attributes) {
    const auto* spelled = std::get_if<std::string>(&attribute);
    if (spelled && spelled->size() <= kMaxAttributeLength) {
      absl::StrAppend(&text, ", ", name, "=", *spelled);
    }
  }
  return text;
}

// How many ONNX nodes a translation may make. An operator may unroll into many, and a loop's
// condition is translated twice, so without a limit a tiny file could ask for billions.
size_t MostNodesFor(const SourceGraph& graph) {
  constexpr size_t kForAnyGraph = 200'000;
  constexpr size_t kPerPart = 100;
  size_t parts = 0;
  for (std::vector<const SourceGraph*> graphs = {&graph}; !graphs.empty();) {
    const SourceGraph* next = graphs.back();
    graphs.pop_back();
    parts += next->outputs.size();
    for (const SourceNode& node : next->nodes) {
      parts += 1 + node.inputs.size() + node.attributes.size();
      for (const SourceGraph& subgraph : node.subgraphs) graphs.push_back(&subgraph);
    }
  }
  return kForAnyGraph + kPerPart * parts;
}

// One pass through the source graph.
class Walk : public Translation {
 public:
  Walk(const SourceModel& model, const Translators& translators, BuilderOptions options)
      : Translation(std::move(options)),
        model_(model),
        translators_(translators),
        most_nodes_(MostNodesFor(model.graph)) {}

  Translated Run(const std::vector<TensorType>& input_types, bool stop_early) {
    const SourceGraph& source = model_.graph;
    const std::vector<int> live = source.LiveNodes();
    result_.opset = opset();
    result_.values.resize(source.nodes.size());
    auto next_type = input_types.begin();
    for (int id : live) {
      const SourceNode& node = source.nodes[id];
      if (node.kind == Kind::kInput) {
        result_.values[id] = {Input(node.name, *next_type++)};
        result_.inputs.push_back({node.name, result_.values[id][0].type()});
      }
      if (node.weight) result_.values[id] = {Constant(*node.weight, node.name)};
    }
    for (int id : live) {
      if (source.nodes[id].is_operator()) Visit(id);
      const bool misfit =
          !result_.blockers.empty() && result_.blockers.back().kind == Error::Kind::kBadInput;
      if (stop_early && misfit) return Finish();
    }
    for (const SourceOutput& output : source.outputs) RequireOutput(output.edge);
    for (const auto& [id, size] : left_open_) BlockIfStillOpen(id, size);
    return Finish();
  }

  Values Inline(const SourceGraph& subgraph, std::span<const Value> inputs) override {
    std::vector<Values> values(subgraph.nodes.size());
    size_t bound = 0;
    for (size_t id = 0; id < subgraph.nodes.size(); ++id) {
      const SourceNode& node = subgraph.nodes[id];
      if (node.weight) values[id] = {Constant(*node.weight, node.name)};
      if (node.kind != Kind::kInput) continue;
      Require(bound < inputs.size(), "a subgraph was given too few inputs: ", inputs.size());
      values[id] = {inputs[bound++]};
    }
    const std::string outer_origin = graph().origin;
    const std::string outer_path = path_;
    const Place outer_place = place_;
    const std::optional<std::vector<BodySite>> sites = SitesOf(subgraph);
    for (int id : subgraph.LiveNodes()) {
      const SourceNode& node = subgraph.nodes[id];
      if (!node.is_operator()) continue;
      path_ = absl::StrCat(outer_path, "/", id);
      place_ = {&node, id, sites};
      Values operands;
      try {
        for (Edge edge : node.inputs) operands.push_back(ValueAt(subgraph, values, edge));
        values[id] = Apply(subgraph, node, operands);
      } catch (const OpsetTooOld&) {
        throw;
      } catch (const Error& error) {
        throw error.Within("inside it, " + Describe(node, operands));
      }
    }
    graph().origin = outer_origin;
    path_ = outer_path;
    place_ = outer_place;
    if (sites) result_.inlined.push_back({&subgraph, *sites, values});
    Values outputs;
    for (const SourceOutput& output : subgraph.outputs) {
      outputs.push_back(ValueAt(subgraph, values, output.edge));
    }
    return outputs;
  }

  Size SizeLeftOpen(int index) override {
    left_open_.emplace_back(current_, OpenSize(absl::StrCat("#", path_, ":", index)));
    return left_open_.back().second;
  }

  void Note(const std::string& sentence) override {
    if (noted_.insert(sentence).second) result_.notes.push_back(sentence);
  }

  int opset_needed() const { return opset_needed_; }

 private:
  // The node that is being translated, and the way to its graph.
  struct Place {
    const SourceNode* node = nullptr;
    int id = 0;
    std::optional<std::vector<BodySite>> sites;
  };

  // Gives nothing for a graph that a translator has made up.
  std::optional<std::vector<BodySite>> SitesOf(const SourceGraph& subgraph) const {
    std::optional<std::vector<BodySite>> sites = place_.sites;
    for (int i = 0; sites && i < place_.node->subgraphs.size(); ++i) {
      if (&place_.node->subgraphs[i] != &subgraph) continue;
      sites->push_back({place_.id, i, static_cast<int>(result_.inlined.size())});
      return sites;
    }
    return std::nullopt;
  }

  static Value ValueAt(const SourceGraph& source, const std::vector<Values>& values, Edge edge) {
    const Values& outputs = values[edge.node];
    if (edge.output < outputs.size()) return outputs[edge.output];
    const SourceNode& producer = source.nodes[edge.node];
    Reject("node \"", producer.name, "\" has no output ", edge.output, " in inference");
  }

  Values Apply(const SourceGraph& source, const SourceNode& node, const Values& operands) {
    const Translators::Function* translate = translators_.Find(node.op);
    if (!translate) Refuse(model_.framework->WhyUnsupported(node));
    graph().origin = node.name;
    Values outputs = (*translate)({source, node, operands, *this});
    Require(!outputs.empty() && std::ranges::all_of(outputs, &Value::defined),
            "the translator gave no result");
    results_made_ += outputs.size();
    if (std::max(graph().nodes.size(), results_made_) > most_nodes_) {
      throw PastLimit("node \"", node.name, "\" (", node.op,
                      ") takes the translation past its limit of ", most_nodes_, " nodes");
    }
    return outputs;
  }

  // A node downstream of a blocker is passed over, but for what can be told without its inputs.
  void Visit(int id) {
    const SourceGraph& source = model_.graph;
    const SourceNode& node = source.nodes[id];
    const bool reachable = std::ranges::none_of(node.inputs, [&](Edge edge) {
      return source.nodes[edge.node].is_operator() && result_.values[edge.node].empty();
    });
    if (BlockUnknownOperators(id, node) || !reachable) return;
    current_ = id;
    path_ = absl::StrCat(id);
    place_ = {&node, id, std::vector<BodySite>()};
    Values operands;
    try {
      for (int slot = 0; slot < node.inputs.size(); ++slot) {
        Values& producer = result_.values[node.inputs[slot].node];
        if (producer.empty()) producer = {WeightlessParameter(node, slot)};
        operands.push_back(ValueAt(source, result_.values, node.inputs[slot]));
      }
      result_.values[id] = Apply(source, node, operands);
    } catch (const Error& error) {
      if (const auto* too_old = dynamic_cast<const OpsetTooOld*>(&error)) {
        opset_needed_ = std::max(opset_needed_, too_old->needed());
      }
      result_.blockers.push_back({id, error.kind(), Describe(node, operands), error.what()});
    }
  }

  bool BlockUnknownOperators(int id, const SourceNode& node) {
    bool blocked = !translators_.Find(node.op);
    if (blocked) {
      const SourceNode& owner = model_.graph.nodes[id];
      std::string context = absl::StrCat("node \"", node.name, "\" (", node.op, ")");
      if (&node != &owner) absl::StrAppend(&context, ", inside node \"", owner.name, "\"");
      result_.blockers.push_back(
          {id, Error::Kind::kUnsupported, context, model_.framework->WhyUnsupported(node)});
      return true;
    }
    for (const SourceGraph& subgraph : node.subgraphs) {
      for (int inner : subgraph.LiveNodes()) {
        if (subgraph.nodes[inner].is_operator()) {
          blocked = BlockUnknownOperators(id, subgraph.nodes[inner]) || blocked;
        }
      }
    }
    return blocked;
  }

  std::optional<TensorType> TypeExpectedBy(const SourceNode& consumer, int slot) const {
    const TypeLookup type_of = [&](Edge edge) -> std::optional<TensorType> {
      const Values& outputs = result_.values[edge.node];
      return edge.output < outputs.size() ? std::optional(outputs[edge.output].type())
                                          : std::nullopt;
    };
    return model_.framework->ParameterType(model_.graph, consumer, slot, type_of);
  }

  std::optional<TensorType> TypeExpectedByAnyConsumer(int parameter) {
    if (uses_.empty()) {
      uses_.resize(model_.graph.nodes.size());
      for (const SourceNode& consumer : model_.graph.nodes) {
        for (int slot = 0; slot < consumer.inputs.size(); ++slot) {
          uses_[consumer.inputs[slot].node].emplace_back(&consumer, slot);
        }
      }
    }
    for (const auto& [consumer, slot] : uses_[parameter]) {
      if (std::optional<TensorType> type = TypeExpectedBy(*consumer, slot)) return type;
    }
    return std::nullopt;
  }

  // Its type comes from the file where that states it, and otherwise from a layer that it feeds.
  // That layer may come later than `consumer`, or lie behind a blocker.
  Value WeightlessParameter(const SourceNode& consumer, int slot) {
    const int id = consumer.inputs[slot].node;
    const SourceNode& parameter = model_.graph.nodes[id];
    std::optional<TensorType> expected = TypeExpectedBy(consumer, slot);
    if (!expected && !parameter.dims) expected = TypeExpectedByAnyConsumer(id);
    if (!expected && !parameter.dims) {
      Refuse("the shape of the parameter \"", parameter.name,
             "\" is not known without its weights");
    }
    const Dims& dims = parameter.dims ? *parameter.dims : expected->dims;
    Sizes shape;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      const bool deduced = !dims[axis].known() && expected && expected->dims.size() == dims.size();
      const Dim& dim = deduced ? expected->dims[axis] : dims[axis];
      shape.push_back(dim.known() ? dim.size : OpenSize(absl::StrCat("#", id, ":", axis)));
    }
    const DType dtype = parameter.dtype.value_or(expected ? expected->dtype : kFloat32);
    return AllKnown(shape) ? Constant(LazyTensor(dtype, Numbers(shape)), parameter.name)
                           : Input(parameter.name, dtype, shape);
  }

  void Block(int id, const std::string& reason) {
    result_.blockers.push_back(
        {id, Error::Kind::kBadInput, Describe(model_.graph.nodes[id], {}), reason});
  }

  void RequireOutput(Edge edge) {
    const Values& outputs = result_.values[edge.node];
    if (outputs.empty() ? result_.blockers.empty() : edge.output >= outputs.size()) {
      Block(edge.node, absl::StrCat("it has no output ", edge.output, " in inference"));
    }
  }

  void BlockIfStillOpen(int id, const Size& size) {
    if (result_.blockers.empty() && graph().symbols.IsOpen(size)) {
      Block(id,
            "one of its sizes is left open, and no later node decides it; give the shapes of "
            "the model's inputs with --input");
    }
  }

  Translated Finish() {
    for (const Values& outputs : result_.values) {
      std::vector<TensorType>& types = result_.types.emplace_back();
      for (Value output : outputs) types.push_back(output.type());
    }
    return std::move(result_);
  }

  const SourceModel& model_;
  const Translators& translators_;
  const size_t most_nodes_;
  size_t results_made_ = 0;
  Translated result_;
  int current_ = 0;   // The node of the main graph that is being translated.
  std::string path_;  // Its id, and then those of the nodes inside it.
  Place place_;
  std::vector<std::pair<int, Size>> left_open_;
  // Each node's consumers, with their slots. Only a model without weights needs them.
  std::vector<std::vector<std::pair<const SourceNode*, int>>> uses_;
  std::set<std::string> noted_;
  int opset_needed_ = 0;
};

}  // namespace

Translated Walker::Settle(const std::vector<TensorType>& inputs, bool stop_early) const {
  BuilderOptions options{options_.opset.value_or(kDefaultOpset), options_.use_ml_domain,
                         options_.evaluate};
  Deductions deductions;
  int64_t nodes_made = 0;
  while (true) {
    const auto walk = std::make_shared<Walk>(model_, translators_, options);
    walk->graph().symbols.Assume(deductions);
    Translated translated = walk->Run(inputs, stop_early);

    const size_t known = deductions.size();
    const Deductions& deduced = walk->graph().symbols.deduced();
    deductions.insert(deduced.begin(), deduced.end());
    const bool raise = !options_.opset && walk->opset_needed() > options.opset;
    if (raise) options.opset = walk->opset_needed();
    if (raise || deductions.size() > known) {
      // Sizes that can only be deduced one after another would take quadratic time.
      nodes_made += std::ssize(walk->graph().nodes);
      if (nodes_made <= kNodesForRepeats + kRepeats * std::ssize(walk->graph().nodes)) continue;
      throw PastLimit("too many of the sizes that it leaves open depend on one another; ",
                      "give the inputs' shapes with --input, or write the sizes into the graph");
    }

    if (!options_.opset && options.opset != kDefaultOpset) {
      translated.notes.push_back(absl::StrCat("The model needs opset ", options.opset,
                                              ", so that is used instead of ", kDefaultOpset, "."));
    }
    translated.builder = walk;
    return translated;
  }
}

int64_t NodesMade(const Translated& translated) {
  return std::ssize(translated.builder->graph().nodes);
}

std::optional<int> FirstMisfit(const Translated& translated) {
  const auto found = std::ranges::find(translated.blockers, Error::Kind::kBadInput, &Blocker::kind);
  return found == translated.blockers.end() ? std::nullopt : std::optional(found->node);
}

}  // namespace onnxferry
