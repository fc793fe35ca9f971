#include "runtime_check/reference.h"

#include <algorithm>
#include <utility>

#include "core/limits.h"

namespace onnxferry {

References::References(std::string_view framework) {
  for (const Family<Reference>& family : ReferenceFamilies()) {
    if (family.framework != framework) continue;
    for (const Reference& row : family.rows) {
      const std::string op(row.op);
      Add(op, row.compute, row.agreement);
      if (row.agreement_for) entries_[op].agreement = row.agreement_for;
    }
  }
}

void References::Add(const std::string& op, std::function<Tensors(const ReferenceCall&)> compute,
                     Agreement agreement) {
  entries_[op] = {std::move(compute),
                  [agreement](const SourceGraph&, const SourceNode&) { return agreement; }};
}

const References::Entry& References::Find(const std::string& op) const {
  const auto found = entries_.find(op);
  if (found == entries_.end()) Refuse("operator ", op, " has no reference implementation");
  return found->second;
}

Tensors Interpreter::Run(const SourceGraph& graph, std::span<const Tensor> inputs) {
  if (on_visit) on_visit(graph, inputs);
  std::vector<Tensors> results(graph.nodes.size());
  size_t bound = 0;
  for (size_t id = 0; id < graph.nodes.size(); ++id) {
    if (graph.nodes[id].kind != SourceNode::Kind::kInput) continue;
    Require(bound < inputs.size(), "a graph was given too few inputs: ", inputs.size());
    results[id] = {inputs[bound++]};
  }

  if (!main_graph_) {
    Tensors live_inputs;
    for (int id : graph.LiveInputs()) live_inputs.push_back(results[id][0]);
    Begin(graph, live_inputs);
  }

  const std::vector<int> live = graph.LiveNodes();
  std::vector<int> readers(graph.nodes.size());
  for (const SourceOutput& output : graph.outputs) ++readers[output.edge.node];
  for (int id : live) {
    for (Edge input : graph.nodes[id].inputs) ++readers[input.node];
  }
  auto take = [&](Edge edge) {
    const SourceNode& producer = graph.nodes[edge.node];
    if (producer.kind == SourceNode::Kind::kParameter) {
      if (!producer.weight) Reject("parameter \"", producer.name, "\" has no weights");
      return producer.weight->Load();
    }
    Require(edge.output < results[edge.node].size(), "node \"", producer.name, "\" has no output ",
            edge.output);
    Tensor tensor = results[edge.node][edge.output];
    if (--readers[edge.node] == 0) results[edge.node].clear();
    return tensor;
  };

  for (int id : live) {
    const SourceNode& node = graph.nodes[id];
    if (!node.is_operator()) continue;
    Tensors operands;
    for (Edge input : node.inputs) operands.push_back(take(input));
    results[id] = RunNode(graph, node, operands);
  }
  Tensors outputs;
  for (const SourceOutput& output : graph.outputs) outputs.push_back(take(output.edge));
  return outputs;
}

void Interpreter::Begin(const SourceGraph& graph, std::span<const Tensor> live_inputs) {
  main_graph_ = &graph;
  input_types_.clear();
  deduced_types_.clear();
  for (const Tensor& input : live_inputs) input_types_.push_back(input.type());
}

Shape Interpreter::ShapeLeftOpen(const SourceNode& node) {
  const bool in_main_graph = main_graph_ && std::less_equal()(main_graph_->nodes.data(), &node) &&
                             std::less_equal()(&node, &main_graph_->nodes.back());
  if (!in_main_graph || !references_.deduce_types) {
    Refuse("it leaves a size open, which can be deduced only in a model's main graph");
  }
  if (deduced_types_.empty()) deduced_types_ = references_.deduce_types(*main_graph_, input_types_);
  const std::vector<TensorType>& types = deduced_types_[&node - main_graph_->nodes.data()];
  Require(!types.empty() && std::ranges::all_of(types[0].dims, &Dim::known),
          "it leaves a size open, and no later node decides it");
  Shape shape;
  for (const Dim& dim : types[0].dims) shape.push_back(dim.size);
  return shape;
}

Tensors Interpreter::RunNode(const SourceGraph& graph, const SourceNode& node,
                             std::span<const Tensor> inputs) {
  try {
    return references_.Find(node.op).compute({graph, node, inputs, *this});
  } catch (...) {
    RethrowWithin(absl::StrCat("node \"", node.name, "\" (", node.op, ")"));
  }
}

Agreement Interpreter::AgreementOf(const SourceGraph& graph, const SourceNode& node) const {
  Agreement loosest = references_.Find(node.op).agreement(graph, node);
  for (const SourceGraph& subgraph : node.subgraphs) {
    for (const SourceNode& inner : subgraph.nodes) {
      if (inner.is_operator() && references_.Has(inner.op)) {
        loosest = std::max(loosest, AgreementOf(subgraph, inner));
      }
    }
  }
  return loosest;
}

}  // namespace onnxferry
