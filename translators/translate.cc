#include "translators/translate.h"

#include <algorithm>

#include "onnx_emit/layout.h"
#include "onnx_emit/passes/passes.h"
#include "translators/walk.h"

namespace onnxferry {
namespace {

constexpr int kMaxGuessedRank = 5;
// The search gives up once its trials have gone through this many nodes.
constexpr int64_t kMaxTrialNodes = 1'000'000;
// Among more inputs than this, one is unlikely to be the only misfit.
constexpr size_t kFewInputs = 8;

// Finds the lowest ranks that work for the inputs whose rank the files do not give.
class RankSearch {
 public:
  RankSearch(const SourceGraph& graph, const Walker& walker)
      : graph_(graph), walker_(walker), inputs_(graph.LiveInputs()) {
    // Without weights a dense layer takes rank 1 too, as a batch of single numbers. Few mean that.
    const bool weightless = std::ranges::any_of(graph.nodes, [](const SourceNode& node) {
      return node.kind == SourceNode::Kind::kParameter && !node.weight;
    });
    for (int id : inputs_) {
      const SourceNode& input = graph.nodes[id];
      const std::optional<Dims>& dims = input.dims ? input.dims : input.suggested_dims;
      ranks_.push_back(dims ? dims->size() : weightless ? 2 : 1);
    }
  }

  Translated Run() {
    Translated best = walker_.Run(TypesFor(ranks_));
    std::optional<int> misfit = FirstMisfit(best);
    const std::optional<int> first_misfit = misfit;
    while (misfit && GetPast(misfit)) {
    }
    if (misfit != first_misfit) best = walker_.Run(TypesFor(ranks_));
    if (misfit && !GuessesBefore(*misfit).empty()) {
      std::ranges::find(best.blockers, Error::Kind::kBadInput, &Blocker::kind)->reason +=
          "; if the inputs' shapes are the cause, give them with --input";
    }
    return best;
  }

 private:
  std::vector<TensorType> TypesFor(const std::vector<size_t>& ranks) const {
    std::vector<TensorType> types;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const SourceNode& input = graph_.nodes[inputs_[i]];
      Dims dims = input.dims.value_or(Dims(ranks[i]));
      if (i == 0 && !input.dims && !dims.empty()) dims[0] = "N";
      types.push_back({input.dtype.value_or(kFloat32), std::move(dims)});
    }
    return types;
  }

  // The positions of the inputs of guessed rank that `node` depends on, the latest first.
  std::vector<size_t> GuessesBefore(int node) const {
    std::vector<bool> upstream(graph_.nodes.size());
    upstream[node] = true;
    for (int id = node; id >= 0; --id) {
      for (Edge edge : graph_.nodes[id].inputs) {
        if (upstream[id]) upstream[edge.node] = true;
      }
    }
    std::vector<size_t> guesses;
    for (size_t i = inputs_.size(); i-- > 0;) {
      if (upstream[inputs_[i]] && !graph_.nodes[inputs_[i]].dims) guesses.push_back(i);
    }
    return guesses;
  }

  // Changes the rank of one input, or else of all that meet at the misfit, to get further.
  bool GetPast(std::optional<int>& misfit) {
    const std::vector<size_t> guesses = GuessesBefore(*misfit);
    std::vector<std::vector<size_t>> groups;
    for (size_t i : guesses) groups.push_back({i});
    if (guesses.size() > 1)
      groups.insert(guesses.size() > kFewInputs ? groups.begin() : groups.end(), guesses);
    for (const std::vector<size_t>& group : groups) {
      for (size_t rank = 1; rank <= kMaxGuessedRank; ++rank) {
        if (nodes_tried_ > kMaxTrialNodes) return false;
        std::vector<size_t> ranks = ranks_;
        for (size_t i : group) ranks[i] = rank;
        if (ranks == ranks_) continue;
        const Translated trial = walker_.Try(TypesFor(ranks));
        nodes_tried_ += NodesMade(trial);
        const std::optional<int> next = FirstMisfit(trial);
        if (next && *next <= *misfit) continue;
        ranks_ = std::move(ranks);
        misfit = next;
        return true;
      }
    }
    return false;
  }

  const SourceGraph& graph_;
  const Walker& walker_;
  std::vector<int> inputs_;
  std::vector<size_t> ranks_;
  int64_t nodes_tried_ = 0;
};

// Says so where the model fixes a size that the user asked to have symbolic.
void NoteFixedSizes(const SourceGraph& graph, Translated& translated) {
  const std::vector<int> ids = graph.LiveInputs();
  for (size_t i = 0; i < ids.size(); ++i) {
    const Dims asked = graph.nodes[ids[i]].dims.value_or(Dims());
    const OnnxValueInfo& input = translated.inputs[i];
    auto kept = [](const Dim& wish, const Dim& dim) { return wish.symbol.empty() || wish == dim; };
    if (asked.empty() || std::ranges::equal(asked, input.type.dims, kept)) continue;
    translated.notes.push_back(absl::StrCat("The model's layers narrow input \"", input.name,
                                            "\" from ", ToString(asked), " to ",
                                            ToString(input.type.dims), "."));
  }
}

std::vector<Edge> EdgesOf(const InlinedGraph& graph) {
  std::vector<Edge> edges;
  for (int id = 0; id < graph.values.size(); ++id) {
    for (int i = 0; i < graph.values[id].size(); ++i) edges.push_back({id, i});
  }
  return edges;
}

}  // namespace

std::optional<TensorType> Translated::TypeOf(Edge edge) const {
  if (edge.node >= types.size() || edge.output >= types[edge.node].size()) return std::nullopt;
  return types[edge.node][edge.output];
}

Translated Translate(const SourceModel& model, const Translators& translators,
                     const TranslateOptions& options) {
  const Walker walker(model, translators, options);
  Translated translated = RankSearch(model.graph, walker).Run();
  NoteFixedSizes(model.graph, translated);
  return translated;
}

std::vector<std::vector<TensorType>> DeduceTypes(const SourceModel& model,
                                                 const Translators& translators,
                                                 const TranslateOptions& options,
                                                 const std::vector<TensorType>& inputs) {
  return Walker(model, translators, options).Run(inputs).types;
}

OnnxModel ToOnnx(const SourceModel& model, const Translated& translated) {
  const SourceGraph& graph = model.graph;
  Values inputs;
  for (int id : graph.LiveInputs()) inputs.push_back(translated.values[id][0]);
  std::vector<NamedValue> outputs;
  Values results;
  for (const SourceOutput& output : graph.outputs) {
    results.push_back(translated.values[output.edge.node][output.edge.output]);
    outputs.push_back({output.name, results.back()});
  }
  Optimise(results);

  std::vector<InlinedGraph> graphs = {{&graph, {}, translated.values}};
  graphs.insert(graphs.end(), translated.inlined.begin(), translated.inlined.end());
  std::vector<NamedValue> labels;
  for (const InlinedGraph& each : graphs) {
    for (Edge edge : EdgesOf(each)) {
      const Values& values = each.values[edge.node];
      const std::string& name = each.graph->nodes[edge.node].name;
      labels.push_back(
          {values.size() == 1 ? name : absl::StrCat(name, ":", edge.output), values[edge.output]});
    }
  }
  Layout layout = LayOut(inputs, outputs, labels);

  layout.model.metadata = model.metadata;
  auto label = layout.labels.begin();
  for (const InlinedGraph& each : graphs) {
    std::vector<Anchor> anchors;
    for (Edge edge : EdgesOf(each)) {
      if (!label->empty()) anchors.push_back({edge, *label});
      ++label;
    }
    StoreAnchors(*each.graph, anchors, layout.model, each.path);
  }
  return std::move(layout.model);
}

}  // namespace onnxferry
