#include "translators/footprint.h"

#include <algorithm>

#include "translators/walk.h"

namespace onnxferry {
namespace {

double BytesOf(const TensorType& type) {
  double bytes = SizeOf(type.dtype);
  for (const Dim& dim : type.dims) bytes *= dim.known() ? dim.size : 1;
  return bytes;
}

// `bytes` are those of each node's outputs.
double Peak(const SourceGraph& graph, const std::vector<double>& bytes) {
  const std::vector<int> live = graph.LiveNodes();
  std::vector<int> readers(graph.nodes.size());
  for (const SourceOutput& output : graph.outputs) ++readers[output.edge.node];
  for (int id : live) {
    for (Edge input : graph.nodes[id].inputs) ++readers[input.node];
  }
  double held = 0;
  double peak = 0;
  for (int id : live) {
    held += bytes[id];
    peak = std::max(peak, held);
    for (Edge input : graph.nodes[id].inputs) {
      if (--readers[input.node] == 0) held -= bytes[input.node];
    }
  }
  return peak;
}

}  // namespace

double PeakBytes(const SourceGraph& graph, const Translated& translated) {
  double of_subgraphs = 0;
  for (const InlinedGraph& inner : translated.inlined) {
    std::vector<double> bytes(inner.graph->nodes.size());
    for (size_t id = 0; id < inner.values.size(); ++id) {
      if (!inner.graph->nodes[id].is_operator()) continue;
      for (const Value& value : inner.values[id]) bytes[id] += BytesOf(value.type());
    }
    of_subgraphs = std::max(of_subgraphs, Peak(*inner.graph, bytes));
  }
  std::vector<double> bytes(graph.nodes.size());
  for (size_t id = 0; id < translated.types.size(); ++id) {
    if (graph.nodes[id].kind == SourceNode::Kind::kParameter) continue;
    for (const TensorType& type : translated.types[id]) bytes[id] += BytesOf(type);
  }
  return Peak(graph, bytes) + of_subgraphs;
}

double PeakBytes(const SourceModel& model, const Translators& translators, TranslateOptions options,
                 const std::vector<TensorType>& inputs) {
  options.opset = kNewestOpset;  // Fixed sizes may take a form that needs another.
  return PeakBytes(model.graph, Walker(model, translators, options).Try(inputs));
}

}  // namespace onnxferry
