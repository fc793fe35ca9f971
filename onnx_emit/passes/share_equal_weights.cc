#include <string>

#include "absl/container/flat_hash_map.h"
#include "onnx_emit/fingerprint.h"
#include "onnx_emit/passes/passes.h"
#include "onnx_emit/passes/rewriter.h"

namespace onnxferry {

void ShareEqualWeights(std::span<const Value> outputs) {
  // Comparing larger weights, or recipes, would mean working the whole model out twice.
  constexpr int64_t kMostElements = 4096;
  Rewriter graph(outputs);
  absl::flat_hash_map<std::string, Value> first;
  for (Node* node : graph.nodes()) {
    if (node->kind != Node::Kind::kConstant || node->recipe_steps > 0) continue;
    if (!node->constant.has_data() || node->constant.count() > kMostElements) continue;
    const auto [same, is_new] = first.try_emplace(Fingerprint(node->constant.Load()), node, 0);
    if (!is_new) graph.Bypass(*node, same->second);
  }
}

}  // namespace onnxferry
