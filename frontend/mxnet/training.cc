#include "frontend/mxnet/training.h"

#include <ranges>
#include <set>

#include "absl/strings/str_join.h"
#include "frontend/mxnet/node_facts.h"

namespace onnxferry::mxnet {
namespace {

using Kind = SourceNode::Kind;
using Flags = std::vector<bool>;  // One for each node.

bool IgnoresLabelInInference(const SourceNode& node) {
  return IsAnyOf(node.op, {"SoftmaxOutput", "LinearRegressionOutput", "LogisticRegressionOutput",
                           "MAERegressionOutput", "SVMOutput", "WarpCTC"});
}

bool ComputesLoss(const SourceNode& node) {
  return IsAnyOf(node.op, {"MakeLoss", "make_loss", "CTCLoss", "softmax_cross_entropy"});
}

bool HasLabelSlot(const SourceNode& node) {
  return node.inputs.size() > 1 && (IgnoresLabelInInference(node) || ComputesLoss(node) ||
                                    node.op == "_contrib_MultiBoxTarget");
}

// Extends the flags to every node that depends on a flagged one.
Flags Downstream(const SourceGraph& graph, Flags flags) {
  for (size_t id = 0; id < flags.size(); ++id) {
    for (Edge input : graph.nodes[id].inputs) flags[id] = flags[id] || flags[input.node];
  }
  return flags;
}

// Extends the flags to every node that a flagged one depends on, through its first `slots` inputs.
Flags Upstream(const SourceGraph& graph, Flags flags, int slots = std::numeric_limits<int>::max()) {
  for (int id = std::ssize(flags) - 1; id >= 0; --id) {
    if (!flags[id]) continue;
    for (Edge input : graph.nodes[id].inputs | std::views::take(slots)) flags[input.node] = true;
  }
  return flags;
}

Flags DependentsOf(const SourceGraph& graph, Kind kind) {
  Flags flags;
  for (const SourceNode& node : graph.nodes) flags.push_back(node.kind == kind);
  return Downstream(graph, std::move(flags));
}

// The nodes whose values arrive at a label slot, perhaps reshaped, cast or masked on the way.
Flags FillsLabelSlot(const SourceGraph& graph) {
  Flags flags(graph.nodes.size());
  for (int id : graph.LiveNodes()) {
    if (HasLabelSlot(graph.nodes[id])) flags[graph.nodes[id].inputs[1].node] = true;
  }
  return Upstream(graph, std::move(flags), 1);
}

// The nodes whose values go on to meet learned weights.
Flags FeedsLearnedLayer(const SourceGraph& graph) {
  const Flags learned = DependentsOf(graph, Kind::kParameter);
  const Flags varying = DependentsOf(graph, Kind::kInput);
  Flags flags(graph.nodes.size());
  for (int id : graph.LiveNodes()) {
    flags[id] = std::ranges::any_of(graph.nodes[id].inputs, [&](Edge input) {
      return learned[input.node] && !varying[input.node];
    });
  }
  return Upstream(graph, std::move(flags));
}

// Picks the labels from `inputs`, once the label edges are cut.
Flags FindLabels(const SourceGraph& graph, const std::vector<int>& inputs,
                 const Flags& fills_label_slot) {
  Flags losses(graph.nodes.size());
  Flags monitors = losses;
  Flags predictions = losses;
  for (const SourceOutput& output : graph.outputs) {
    const SourceNode& head = graph.nodes[output.edge.node];
    Flags& heads = ComputesLoss(head) ? losses : head.op == "BlockGrad" ? monitors : predictions;
    heads[output.edge.node] = true;
  }
  const Flags reaches_loss = Upstream(graph, losses);
  const Flags reaches_monitor = Upstream(graph, monitors);
  const Flags reaches_prediction = Upstream(graph, predictions);
  const Flags feeds_layer = FeedsLearnedLayer(graph);

  Flags labels(graph.nodes.size());
  for (int id : inputs) {
    if (feeds_layer[id]) {
      // An autoencoder's data is also its label; a centre loss looks weights up by label.
      labels[id] = fills_label_slot[id] && !reaches_prediction[id] && !reaches_monitor[id];
    } else {
      labels[id] = fills_label_slot[id] || (reaches_loss[id] && !reaches_prediction[id]);
    }
  }
  // Where nothing sets one input apart from the others, they are all data.
  if (std::ranges::all_of(inputs, [&](int id) { return labels[id]; })) {
    return Flags(graph.nodes.size());
  }
  return labels;
}

// The last layers that need no label, as options for the user to copy.
std::string SuggestOutputs(const SourceGraph& graph, const Flags& needs_label) {
  const Flags varying = DependentsOf(graph, Kind::kInput);
  std::set<Edge, std::greater<>> frontier;
  for (int id : graph.LiveNodes()) {
    for (Edge input : graph.nodes[id].inputs) {
      if (needs_label[id] && !needs_label[input.node] && varying[input.node] &&
          graph.nodes[input.node].is_operator()) {
        frontier.insert(input);
      }
    }
  }
  std::vector<std::string> options;
  for (Edge edge : frontier | std::views::take(5)) {
    options.push_back("--output " + graph.nodes[edge.node].name);
  }
  return options.empty() ? "--output" : absl::StrJoin(options, " or ");
}

std::string Quoted(const std::vector<std::string>& names) {
  return absl::StrCat("\"", absl::StrJoin(names, "\", \""), "\"");
}

}  // namespace

void CutLabelEdges(SourceGraph& graph) {
  for (SourceNode& node : graph.nodes) {
    if (IgnoresLabelInInference(node) && node.inputs.size() == 2) node.inputs.pop_back();
    std::ranges::for_each(node.subgraphs, CutLabelEdges);
  }
}

void RemoveTraining(SourceModel& model) {
  SourceGraph& graph = model.graph;
  const std::vector<int> inputs = graph.LiveInputs();
  const Flags fills_label_slot = FillsLabelSlot(graph);
  CutLabelEdges(graph);
  const Flags labels = FindLabels(graph, inputs, fills_label_slot);
  const Flags needs_label = Downstream(graph, labels);

  std::vector<SourceOutput> kept;
  std::vector<std::string> dropped;
  for (const SourceOutput& output : graph.outputs) {
    needs_label[output.edge.node] ? dropped.push_back(output.name) : kept.push_back(output);
  }
  if (kept.empty() && !dropped.empty()) {
    const int label = *std::ranges::find_if(inputs, [&](int id) { return labels[id]; });
    Refuse(model.name, ": this is a training graph, and every output needs a label such as \"",
           graph.nodes[label].name, "\"; choose the layers to export, for example with ",
           SuggestOutputs(graph, needs_label));
  }
  graph.outputs = std::move(kept);

  const std::vector<int> remaining = graph.LiveInputs();
  std::vector<std::string> unused;
  for (int id : inputs) {
    if (!std::ranges::binary_search(remaining, id)) unused.push_back(graph.nodes[id].name);
  }
  if (!unused.empty()) {
    model.notes.push_back(absl::StrCat("Dropped the input", unused.size() > 1 ? "s " : " ",
                                       Quoted(unused), ", which only training needs."));
  }
  if (!dropped.empty()) {
    model.notes.push_back(absl::StrCat("Dropped the output", dropped.size() > 1 ? "s " : " ",
                                       Quoted(dropped),
                                       ", which cannot be computed without a label."));
  }
}

}  // namespace onnxferry::mxnet
