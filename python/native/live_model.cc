#include "python/native/live_model.h"

#include <memory>
#include <set>

#include <pybind11/stl.h>

#include "api/internal/frontend.h"
#include "api/options.h"
#include "python/native/arrays.h"

namespace onnxferry::python {
namespace {

namespace py = pybind11;

Edge ToEdge(py::handle edge) {
  return {edge.attr("node").cast<int>(), edge.attr("output").cast<int>()};
}

// The classes that this reads are in onnxferry/_graph.py.
SourceGraph ToGraph(py::handle graph) {
  SourceGraph converted;
  for (py::handle node : graph.attr("nodes")) {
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
    added.op = py::str(node.attr("op"));
    added.attributes = ToAttributes(node.attr("attributes"));
    for (py::handle edge : node.attr("inputs")) added.inputs.push_back(ToEdge(edge));
    for (py::handle subgraph : node.attr("subgraphs")) added.subgraphs.push_back(ToGraph(subgraph));
  }
  for (const auto& [name, edge] : py::dict(graph.attr("outputs"))) {
    converted.outputs.push_back({py::str(name), ToEdge(edge)});
  }
  return converted;
}

SourceModel MakeModel(const std::string& framework, std::string name, py::handle graph,
                      Strings notes, std::map<std::string, std::string> metadata) {
  return {.framework = &FrameworkNamed(framework),
          .name = std::move(name),
          .graph = ToGraph(graph),
          .notes = std::move(notes),
          .metadata = std::move(metadata)};
}

// An exception means that the source rejects these inputs. One such as Ctrl-C's goes on up.
Tensors CallReference(py::handle nodes, const ReferenceCall& call) {
  const py::gil_scoped_acquire gil;
  py::list arrays;
  for (const Tensor& input : call.inputs) arrays.append(ToArray(input));
  try {
    Tensors results;
    const py::object node = nodes[py::int_(&call.node - call.graph.nodes.data())];
    for (py::handle result : node.attr("reference")(*arrays)) results.push_back(ToTensor(result));
    return results;
  } catch (py::error_already_set& raised) {
    if (!raised.matches(PyExc_Exception)) throw;
    Reject(py::str(raised.value()).cast<std::string>());
  }
}

// The caller keeps `graph` alive. Nodes of one operator share an agreement: that of the last.
void UseLiveReferences(Options& options, py::handle graph) {
  std::map<std::string, Agreement> agreements;
  const py::handle nodes = py::object(graph.attr("nodes"));
  for (py::handle node : nodes) {
    if (py::hasattr(node, "op")) {
      agreements[py::str(node.attr("op"))] =
          static_cast<Agreement>(node.attr("agreement").cast<int>());
    }
  }
  for (const auto& [op, agreement] : agreements) {
    auto reference = [nodes](const ReferenceCall& call) { return CallReference(nodes, call); };
    options.operators.push_back({.op = op, .reference = reference, .agreement = agreement});
  }
}

}  // namespace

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
  py::class_<SourceModel>(module, "SourceModel")
      .def(py::init(&MakeModel))
      .def_readonly("name", &SourceModel::name);
  module.def("use_live_references", UseLiveReferences, py::keep_alive<1, 2>());
}

}  // namespace onnxferry::python
