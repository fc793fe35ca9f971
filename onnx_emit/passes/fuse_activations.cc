#include "onnx_emit/passes/passes.h"
#include "onnx_emit/passes/rewriter.h"

namespace onnxferry {
namespace {

constexpr int kHardSwishSince = 14;
constexpr float kSixth = 1.0F / 6;

// What the node divides by 6, if it does. Otherwise undefined.
Value DividedBySix(const Node& node) {
  if (node.op == "Mul") return OperandBeside(node, kSixth);
  return node.op == "Div" && IsScalar(node.inputs[1], 6) ? node.inputs[0] : Value();
}

// Clip(x + 3, 0, 6) / 6.
void FuseHardSigmoid(Rewriter& graph, Node& node) {
  const Value clipped = DividedBySix(node);
  const Node* clip = clipped.defined() ? graph.Absorbable(node, clipped, "Clip") : nullptr;
  if (!clip || clip->inputs.size() != 3 || !clip->inputs[1].defined()) return;
  if (!IsScalar(clip->inputs[1], 0) || !IsScalar(clip->inputs[2], 6)) return;
  const Node* sum = graph.Absorbable(*clip, clip->inputs[0], "Add");
  const Value x = sum ? OperandBeside(*sum, 3) : Value();
  if (!x.defined()) return;
  node.op = "HardSigmoid";
  node.attributes = {{"alpha", kSixth}, {"beta", 0.5F}};
  graph.Rewire(node, {x});
}

// x * HardSigmoid(x), with the slope that HardSwish fixes.
void FuseHardSwish(Rewriter& graph, Node& node) {
  if (node.op != "Mul" || node.builder->opset() < kHardSwishSince) return;
  for (const int side : {0, 1}) {
    const Value x = node.inputs[side];
    const Node* gate = graph.Absorbable(node, node.inputs[1 - side], "HardSigmoid");
    if (!gate || !gate->inputs[0].Is(x)) continue;
    const OnnxNode onnx = gate->ToOnnx();
    if (onnx.Get("alpha", 0.0F) != kSixth || onnx.Get("beta", 0.5F) != 0.5F) continue;
    node.op = "HardSwish";
    graph.Rewire(node, {x});
    return;
  }
}

}  // namespace

void FuseActivations(std::span<const Value> outputs) {
  Rewriter graph(outputs);
  for (Node* node : graph.nodes()) {
    // The slope is a float32, which a float64 would show, and half precision rounds the sum.
    if (node->outputs[0].dtype != kFloat32) continue;
    FuseHardSigmoid(graph, *node);
    FuseHardSwish(graph, *node);
  }
}

}  // namespace onnxferry
