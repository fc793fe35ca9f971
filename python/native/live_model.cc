#include "python/native/live_model.h"

#include <memory>
#include <set>

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "api/internal/frontend.h"
#include "python/native/arrays.h"
#include "python/native/callbacks.h"
#include "python/native/translation.h"
#include "runtime_check/check/traits.h"
#include "runtime_check/onnx/reader.h"

namespace onnxferry::python {
namespace {

namespace py = pybind11;

// The attribute of a graph that holds the agreement of each node.
constexpr char kAgreements[] = "agreements";

Edge ToEdge(py::handle edge) {
  return {edge.attr("node").cast<int>(), edge.attr("output").cast<int>()};
}

// The classes that this reads are in onnxferry/_graph.py.
SourceGraph ToGraph(py::handle graph) {
  SourceGraph converted;
  Ints agreements;
  Ints exact_branches;
  Ints only_quantities;
  for (py::handle node : graph.attr("nodes")) {
    agreements.push_back(py::getattr(node, "agreement", py::int_(0)).cast<int64_t>());
    SourceNode& added = converted.nodes.emplace_back();
    added.name = py::str(node.attr("name"));
    if (py::hasattr(node, "dims")) {
      added.kind = SourceNode::Kind::kInput;
      added.dtype = DTypeNamed(node.attr("dtype").cast<std::string>());
      if (!added.dtype) Refuse("input \"", added.name, "\" has a type that ONNX lacks");
      added.dims.emplace();
      for (py::handle dim : node.attr("dims")) {
        added.dims->push_back(py::isinstance<py::str>(dim) ? Dim(dim.cast<std::string>())
                                                           : Dim(dim.cast<int64_t>()));
      }
      continue;
    }
    const int64_t id = std::ssize(converted.nodes) - 1;
    if (node.attr("branches_exactly").cast<bool>()) exact_branches.push_back(id);
    if (node.attr("reads_only_quantities").cast<bool>()) only_quantities.push_back(id);
    added.op = py::str(node.attr("op"));
    added.attributes = ToAttributes(node.attr("attributes"));
    for (py::handle edge : node.attr("inputs")) added.inputs.push_back(ToEdge(edge));
    for (py::handle subgraph : node.attr("subgraphs")) added.subgraphs.push_back(ToGraph(subgraph));
  }
  for (const auto& [name, edge] : py::dict(graph.attr("outputs"))) {
    converted.outputs.push_back({py::str(name), ToEdge(edge)});
  }
  converted.attributes[kAgreements] = Tensor::Vector(agreements);
  converted.attributes[kExactBranches] = Tensor::Vector(exact_branches);
  converted.attributes[kOnlyQuantities] = Tensor::Vector(only_quantities);
  converted.attributes[kDependentInputs] = "";
  return converted;
}

// An exception means that the source rejects these inputs.
Tensors CallReference(py::handle nodes, const ReferenceCall& call) {
  return InPython([&] {
    py::list arrays;
    for (const Tensor& input : call.inputs) arrays.append(ToArray(input));
    Tensors results;
    const py::object node = nodes[py::int_(&call.node - call.graph.nodes.data())];
    for (py::handle result : node.attr("reference")(*arrays)) results.push_back(ToTensor(result));
    return results;
  });
}

Agreement AgreementOf(const SourceGraph& graph, const SourceNode& node) {
  const auto& agreements = std::get<Tensor>(graph.attributes.at(kAgreements));
  return static_cast<Agreement>(agreements.values<int64_t>()[&node - graph.nodes.data()]);
}

void CollectOperators(py::handle graph, std::set<std::string>& ops) {
  for (py::handle node : graph.attr("nodes")) {
    if (!py::hasattr(node, "op")) continue;
    ops.insert(py::str(node.attr("op")));
    for (py::handle subgraph : node.attr("subgraphs")) CollectOperators(subgraph, ops);
  }
}

// A live model rejects most random inputs, so it brings its own.
void UseLiveReferences(Options& options, py::handle graph) {
  std::set<std::string> ops;
  CollectOperators(graph, ops);
  const Shared nodes = Share(graph.attr("nodes"));
  auto reference = [nodes](const ReferenceCall& call) { return CallReference(*nodes, call); };
  for (const std::string& op : ops) {
    options.operators.push_back({.op = op, .reference = reference, .agreement_for = AgreementOf});
  }
  options.draw_samples = false;
}

py::list Described(const std::vector<OnnxValueInfo>& values) {
  py::list described;
  for (const OnnxValueInfo& value : values) {
    Shape sizes;
    for (const Dim& dim : value.type.dims) sizes.push_back(dim.known() ? dim.size : -1);
    described.append(py::make_tuple(value.name, ToString(value.type.dtype), sizes));
  }
  return described;
}

py::tuple Signature(const std::filesystem::path& file) {
  const OnnxModel onnx = ReadOnnxFile(file);
  return py::make_tuple(Described(onnx.graph.inputs), Described(onnx.graph.outputs), onnx.metadata);
}

}  // namespace

SourceModel UseLiveModel(Options& options, py::handle live) {
  Boundary adapters = options.boundary;
  adapters.renames.clear();
  Require(adapters.empty(), "--layout, --mean, --std and --constant are not for estimators");
  UseLiveReferences(options, live.attr("graph"));
  for (const auto& [op, translate] : py::dict(live.attr("graph").attr("translators"))) {
    AddOperator(options, py::str(op), translate.cast<py::object>());
  }
  for (py::handle sample : live.attr("samples")) {
    options.samples.push_back(ToTensors(sample.cast<py::dict>()));
  }
  for (const auto& [fault, sample] : py::dict(live.attr("rejected"))) {
    options.rejected.push_back({py::str(fault), ToTensors(sample.cast<py::dict>())});
  }
  return {.framework = &FrameworkNamed(py::str(live.attr("framework"))),
          .name = py::str(live.attr("name")),
          .graph = ToGraph(live.attr("graph")),
          .files = live.attr("files").cast<std::vector<std::filesystem::path>>(),
          .notes = live.attr("notes").cast<Strings>(),
          .metadata = live.attr("metadata").cast<std::map<std::string, std::string>>()};
}

Attributes ToAttributes(const py::dict& attrs) {
  Attributes attributes;
  for (const auto& [name, value] : attrs) {
    attributes[py::str(name)] = py::isinstance<py::str>(value)
                                    ? Attribute(value.cast<std::string>())
                                    : Attribute(ToTensor(value));
  }
  return attributes;
}

void BindLiveModel(py::module_& module) {
  const py::class_<SourceModel> source_model(module, "SourceModel");
  module.def("use_live_model", UseLiveModel);
  module.def("signature", Signature);
}

}  // namespace onnxferry::python
