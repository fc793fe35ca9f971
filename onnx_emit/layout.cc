#include "onnx_emit/layout.h"

#include <algorithm>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "onnx_emit/graph.h"
#include "onnx_emit/schemas/schemas.h"

namespace onnxferry {
namespace {

class UniqueNames {
 public:
  std::string Take(const std::string& wish) {
    std::string name = wish.empty() ? "unnamed" : wish;
    const std::string stem = name;
    while (!repeats_.emplace(name, 1).second) name = absl::StrCat(stem, "_", ++repeats_[stem]);
    return name;
  }

 private:
  absl::flat_hash_map<std::string, int> repeats_;
};

class Layouter {
 public:
  explicit Layouter(Builder& builder)
      : builder_(builder),
        main_(builder.graph().scopes.front()),
        names_(builder.graph().nodes.size()) {}

  Layout Run(const Values& inputs, const std::vector<NamedValue>& outputs,
             const std::vector<NamedValue>& labels) {
    Values results;
    for (const NamedValue& output : outputs) results.push_back(output.value);
    const std::vector<Node*> live = LiveNodes(results);
    for (const Node* node : live) names_[node->id].resize(node->outputs.size());

    OnnxGraph& graph = graphs_[&main_];
    graph.name = "main";
    for (Value input : inputs) graph.inputs.push_back(DeclareInput(input));
    Strings output_names;
    for (const NamedValue& output : outputs) {
      output_names.push_back(value_names_.Take(output.name));
      if (IsUnnamedResultOf(output.value, main_)) NameOf(output.value) = output_names.back();
    }
    for (const NamedValue& label : labels) {
      if (IsUnnamedResultOf(label.value, main_)) {
        NameOf(label.value) = value_names_.Take(label.name);
      }
    }

    for (Node* node : live) Place(*node);
    for (size_t i = 0; i < results.size(); ++i) {
      DeclareOutput(results[i], output_names[i], graph);
      NameDerivedSizes(results[i], graph.outputs.back());
    }

    Layout layout{.model = {std::move(graph), {builder_.opset(), ml_opset_}}};
    for (const NamedValue& label : labels) {
      layout.labels.push_back(IsLive(label.value) ? NameOf(label.value) : "");
    }
    return layout;
  }

 private:
  std::string& NameOf(Value x) { return names_[x.node()->id][x.output()]; }
  bool IsLive(Value x) const { return !names_[x.node()->id].empty(); }
  bool IsUnnamedResultOf(Value x, const Scope& scope) {
    const Node& node = *x.node();
    return IsLive(x) && node.kind == Node::Kind::kOperator && node.scope == &scope &&
           NameOf(x).empty();
  }

  // A size is declared only as a number or as the name that an input gives it.
  TensorType DeclaredType(Value x) const {
    TensorType type{x.dtype()};
    for (const Size& size : x.shape()) {
      type.dims.push_back(size.known() ? Dim(size.number())
                                       : Dim(builder_.graph().symbols.NameOf(size)));
    }
    return type;
  }

  void NameDerivedSizes(Value x, OnnxValueInfo& output) {
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
      if (output.type.dims[axis] != Dim()) continue;
      auto same = std::ranges::find(derived_, x.size(axis), &DerivedSize::size);
      if (same == derived_.end()) {
        same = derived_.insert(same, {x.size(axis), absl::StrCat(output.name, "_", axis)});
      }
      output.type.dims[axis] = same->name;
    }
  }

  OnnxValueInfo DeclareInput(Value input) {
    names_[input.node()->id].resize(1);
    if (NameOf(input).empty()) NameOf(input) = value_names_.Take(input.node()->name);
    return {NameOf(input), DeclaredType(input)};
  }

  // An output must be the result of a node of its own graph, and can be listed only once.
  void DeclareOutput(Value x, const std::string& name, OnnxGraph& graph) {
    if (NameOf(x) != name) {
      graph.nodes.push_back({.op = "Identity",
                             .name = node_names_.Take(name),
                             .inputs = {NameOf(x)},
                             .outputs = {name}});
    }
    graph.outputs.push_back({name, DeclaredType(x)});
  }

  std::shared_ptr<const OnnxGraph> CloseBody(const Node& owner, const Body& body) {
    OnnxGraph& graph = graphs_[body.scope];
    graph.name = absl::StrCat(owner.name, "/", body.attribute);
    for (Value input : body.inputs) graph.inputs.push_back(DeclareInput(input));
    for (Value x : body.outputs) {
      const bool own = x.node()->kind == Node::Kind::kOperator && x.node()->scope == body.scope &&
                       std::ranges::count(graph.outputs, NameOf(x), &OnnxValueInfo::name) == 0;
      DeclareOutput(x, own ? NameOf(x) : value_names_.Take(graph.name), graph);
    }
    return std::make_shared<const OnnxGraph>(std::move(graph));
  }

  void Place(Node& node) {
    const Value first(&node, 0);
    if (node.kind == Node::Kind::kInput) {
      if (NameOf(first).empty() && node.scope == &main_) {
        Reject("nothing gives a value or a size to \"", node.name, "\"");
      }
      DeclareInput(first);
      return;
    }
    if (node.kind == Node::Kind::kConstant) {
      NameOf(first) = value_names_.Take(node.name);
      graphs_[&main_].initializers.push_back({NameOf(first), node.constant});
      return;
    }
    OnnxNode onnx = node.ToOnnx();
    // The node that gives a source layer's result bears its name; the steps before it are marked.
    const bool gives_result =
        std::ranges::any_of(names_[node.id], std::not_fn(&std::string::empty));
    onnx.name = node_names_.Take(gives_result ? node.name : absl::StrCat(node.name, "/", onnx.op));
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i].defined()) onnx.inputs[i] = NameOf(node.inputs[i]);
    }
    for (std::string& name : names_[node.id]) {
      if (name.empty()) name = value_names_.Take(onnx.name);
    }
    onnx.outputs = names_[node.id];
    for (const Body& body : node.bodies) {
      onnx.attributes.emplace_back(body.attribute, CloseBody(node, body));
    }
    if (!onnx.domain.empty()) {
      ml_opset_ = std::max(ml_opset_, SinceVersion(node.op, builder_.opset()));
    }
    graphs_[node.scope].nodes.push_back(std::move(onnx));
  }

  struct DerivedSize {
    Size size;
    std::string name;
  };

  Builder& builder_;
  const Scope& main_;
  std::vector<Strings> names_;  // By node and output. Empty for a node that is not live.
  absl::node_hash_map<const Scope*, OnnxGraph> graphs_;
  std::vector<DerivedSize> derived_;
  UniqueNames value_names_;
  UniqueNames node_names_;
  int ml_opset_ = 0;
};

}  // namespace

Layout LayOut(const Values& inputs, const std::vector<NamedValue>& outputs,
              const std::vector<NamedValue>& labels) {
  Require(!outputs.empty(), "the model has no outputs");
  return Layouter(outputs[0].value.builder()).Run(inputs, outputs, labels);
}

}  // namespace onnxferry
