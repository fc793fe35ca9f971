#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontend/anchors.h"
#include "frontend/source_model.h"
#include "translators/translator.h"

namespace onnxferry {

struct TranslateOptions {
  std::optional<int> opset;  // By default 17, or the oldest after it that the model needs.
  bool use_ml_domain = true;
  NodeEvaluator evaluate;
};

// A node that could not be translated.
struct Blocker {
  int node = 0;
  Error::Kind kind = Error::Kind::kUnsupported;
  std::string context;  // node "head_sum" (sum), input float32[N,10], axis=(3,)
  std::string reason;   // axis 3 is out of range for a rank-2 input; use an axis from -2 to 1
};

// One translation of a subgraph.
struct InlinedGraph {
  const SourceGraph* graph = nullptr;
  std::vector<BodySite> path;
  std::vector<Values> values;  // By node and output.
};

// What became of a source graph. Inputs take the `dtype` and `dims` of their source nodes; where
// those are absent, they take float32 and the lowest rank that works, and sizes that nothing fixes
// stay symbolic.
struct Translated {
  int opset = 0;
  std::vector<OnnxValueInfo> inputs;           // Of SourceGraph::LiveInputs().
  std::vector<std::vector<TensorType>> types;  // By node and output. Empty for a blocked node.
  std::vector<Blocker> blockers;               // All that can be found at once, in node order.
  std::vector<std::string> notes;
  std::shared_ptr<Translation> builder;
  std::vector<Values> values;  // By node and output.
  std::vector<InlinedGraph> inlined;

  std::optional<TensorType> TypeOf(Edge edge) const;
};

// Works without weights, too.
Translated Translate(const SourceModel& model, const Translators& translators,
                     const TranslateOptions& options);

// Optimises a translation that has no blockers, and lays it out as a model. The anchors and the
// source's metadata go into the model's metadata.
OnnxModel ToOnnx(const SourceModel& model, const Translated& translated);

// The type of each source output, by node and output, when the live inputs have these types.
std::vector<std::vector<TensorType>> DeduceTypes(const SourceModel& model,
                                                 const Translators& translators,
                                                 const TranslateOptions& options,
                                                 const std::vector<TensorType>& inputs);

}  // namespace onnxferry
