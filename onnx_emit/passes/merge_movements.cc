#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "onnx_emit/ops/rearranging.h"
#include "onnx_emit/passes/passes.h"
#include "onnx_emit/passes/rewriter.h"

namespace onnxferry {
namespace {

// Whether the node leaves the elements in their order.
bool OnlyReshapes(const Node& node) {
  if (node.op != "Transpose") {
    return node.op == "Reshape" || node.op == "Squeeze" || node.op == "Unsqueeze";
  }
  Ints moved = PermutationOf(node);
  std::erase_if(moved, [&](int64_t axis) { return node.inputs[0].size(axis) == 1; });
  return std::ranges::is_sorted(moved);
}

void MergeReshapes(Rewriter& graph, Node& node) {
  const Node* earlier = graph.Absorbable(node, node.inputs[0]);
  if (!earlier || !OnlyReshapes(*earlier)) return;
  const Value x = earlier->inputs[0], y(&node, 0);
  if (x.count() != y.count() || node.builder->graph().symbols.MayBeZero(x.count())) return;
  const std::optional<Sizes> codes = AsConstantCodes(x, y.shape());
  if (!codes) return;
  node.op = "Reshape";
  node.attributes = {};
  graph.Rewire(node, {x, node.builder->Vector(*codes)});
  if (x.shape() == y.shape()) graph.Bypass(node, x);
}

// A reduction can keep the axes that the node puts back.
void MergeWithReduction(Rewriter& graph, Node& node) {
  const Node* reduction = graph.Absorbable(node, node.inputs[0]);
  if (!reduction || !reduction->op.starts_with("Reduce")) return;
  Ints axes = reduction->ToOnnx().Get("axes", Ints());
  if (reduction->inputs.size() > 1) {
    if (const auto listed = reduction->inputs[1].data()) axes = listed->ToVector<int64_t>();
  }
  const Value x = reduction->inputs[0];
  Sizes kept = x.shape();
  for (int64_t axis : axes) kept[x.Axis(axis)] = 1;
  if (axes.empty() || kept != node.outputs[0].shape) return;
  node.op = reduction->op;
  node.attributes = reduction->attributes;
  std::erase_if(node.attributes,
                [](const auto& attribute) { return attribute.first == "keepdims"; });
  node.attributes.emplace_back("keepdims", int64_t{1});
  graph.Rewire(node, reduction->inputs);
}

void MergeConcats(Rewriter& graph, Node& node) {
  // So that a long chain, which is copied at each link, does not take quadratic time.
  constexpr size_t kMostParts = 256;
  const auto axis_of = [](const Node& concat) {
    return std::get<int64_t>(concat.attributes[0].second);
  };
  Values parts;
  for (Value part : node.inputs) {
    const Node* earlier = graph.Absorbable(node, part, "Concat");
    if (earlier && axis_of(*earlier) == axis_of(node) && earlier->inputs.size() < kMostParts) {
      parts.insert(parts.end(), earlier->inputs.begin(), earlier->inputs.end());
    } else {
      parts.push_back(part);
    }
  }
  if (parts.size() > node.inputs.size()) graph.Rewire(node, parts);
}

struct Cut {
  int64_t begin = 0;
  int64_t end = 0;
  int64_t step = 1;

  bool CountsFromStart() const { return begin >= 0 && end >= 0 && step == 1; }
};
using Cuts = std::map<int64_t, Cut>;  // By axis.

std::optional<Cuts> CutsOf(const Node& slice) {
  std::vector<Ints> lists;
  for (Value input : std::span(slice.inputs).subspan(1)) {
    const std::optional<Tensor> data = input.defined() ? input.data() : std::nullopt;
    if (!data) return std::nullopt;
    lists.push_back(data->ToVector<int64_t>());
  }
  if (lists.size() < 3) return std::nullopt;
  lists.resize(4, Ints(lists[0].size(), 1));
  Cuts cuts;
  for (size_t i = 0; i < lists[0].size(); ++i) {
    cuts[slice.inputs[0].Axis(lists[2][i])] = {lists[0][i], lists[1][i], lists[3][i]};
  }
  return cuts;
}

void MergeSlices(Rewriter& graph, Node& node) {
  const Node* earlier = graph.Absorbable(node, node.inputs[0], "Slice");
  if (!earlier) return;
  std::optional<Cuts> cuts = CutsOf(*earlier);
  const std::optional<Cuts> later = CutsOf(node);
  if (!cuts || !later) return;
  for (const auto& [axis, inner] : *later) {
    const auto [place, is_new] = cuts->emplace(axis, inner);
    if (is_new) continue;
    const Cut outer = place->second;
    if (!outer.CountsFromStart() || !inner.CountsFromStart()) return;
    const int64_t length = std::max<int64_t>(outer.end - outer.begin, 0);
    place->second = {outer.begin + std::min(inner.begin, length),
                     outer.begin + std::min(inner.end, length)};
  }
  Sizes begins, ends, axes, steps;
  for (const auto& [axis, cut] : *cuts) {
    begins.emplace_back(cut.begin);
    ends.emplace_back(cut.end);
    axes.emplace_back(axis);
    steps.emplace_back(cut.step);
  }
  Builder& builder = *node.builder;
  Values inputs = {earlier->inputs[0], builder.Vector(begins), builder.Vector(ends),
                   builder.Vector(axes)};
  if (steps != Sizes(steps.size(), 1)) inputs.push_back(builder.Vector(steps));
  graph.Rewire(node, inputs);
}

// The scales of a Resize that repeats each pixel a whole number of times.
std::optional<Floats> RepeatsOf(const Node& resize) {
  const OnnxNode onnx = resize.ToOnnx();
  const bool repeats = !onnx.Find<Ints>("axes") && onnx.Get<std::string>("mode", "") == "nearest" &&
                       onnx.Get<std::string>("nearest_mode", "") == "floor" &&
                       onnx.Get<std::string>("coordinate_transformation_mode", "") == "asymmetric";
  const std::optional<Tensor> data =
      repeats && resize.inputs.size() == 3 ? resize.inputs[2].data() : std::nullopt;
  if (!data) return std::nullopt;
  Floats scales = data->ToVector<float>();
  const auto is_whole = [](float scale) { return scale == std::floor(scale); };
  return std::ranges::all_of(scales, is_whole) ? std::optional(scales) : std::nullopt;
}

void MergeRepeats(Rewriter& graph, Node& node) {
  const Node* earlier = graph.Absorbable(node, node.inputs[0], "Resize");
  if (!earlier) return;
  std::optional<Floats> scales = RepeatsOf(*earlier);
  const std::optional<Floats> later = RepeatsOf(node);
  if (!scales || !later) return;
  std::ranges::transform(*scales, *later, scales->begin(), std::multiplies());
  graph.Rewire(node,
               {earlier->inputs[0], Value(), node.builder->Constant(Tensor::Vector(*scales))});
}

void MergePadIntoConv(Rewriter& graph, Node& conv) {
  const Node* pad = graph.Absorbable(conv, conv.inputs[0], "Pad");
  if (!pad || pad->inputs.size() != 3 || !IsScalar(pad->inputs[2], 0)) return;
  if (pad->ToOnnx().Get<std::string>("mode", "constant") != "constant") return;
  const std::optional<Tensor> data = pad->inputs[1].data();
  const auto own = std::ranges::find(conv.attributes, "pads", &OnnxAttributes::value_type::first);
  if (!data || own == conv.attributes.end()) return;
  const Ints added = data->ToVector<int64_t>();
  const size_t rank = added.size() / 2;
  Ints pads = std::get<Ints>(own->second);
  auto next = pads.begin();
  for (size_t i = 0; i < added.size(); ++i) {
    const bool is_spatial = i % rank >= 2;
    if (is_spatial ? added[i] < 0 : added[i] != 0) return;
    if (is_spatial) *next++ += added[i];
  }
  own->second = pads;
  Values inputs = conv.inputs;
  inputs[0] = pad->inputs[0];
  graph.Rewire(conv, inputs);
}

}  // namespace

void MergeMovements(std::span<const Value> outputs) {
  Rewriter graph(outputs);
  for (Node* node : graph.nodes()) {
    if (OnlyReshapes(*node)) MergeWithReduction(graph, *node);
    if (OnlyReshapes(*node)) MergeReshapes(graph, *node);
    if (node->op == "Concat") MergeConcats(graph, *node);
    if (node->op == "Slice") MergeSlices(graph, *node);
    if (node->op == "Resize") MergeRepeats(graph, *node);
    if (node->op == "Conv") MergePadIntoConv(graph, *node);
  }
}

}  // namespace onnxferry
