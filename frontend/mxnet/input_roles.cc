#include "frontend/mxnet/input_roles.h"

#include "frontend/mxnet/node_facts.h"

namespace onnxferry::mxnet {
namespace {

using Kind = InputRole::Kind;

constexpr int kHawkesLags = 4;
constexpr int kHawkesMarks = 5;
constexpr int kHawkesLengths = 6;

// Whether the output holds the values that came in at `slot`.
bool PassesValuesOn(const SourceNode& node, int slot) {
  if (IsAnyOf(node.op, {"Concat", "stack", "_npi_concatenate", "_npi_stack"})) return true;
  return slot == 0 && (OnlyRearranges(node) ||
                       IsAnyOf(node.op, {"Cast", "amp_cast", "take", "SequenceMask",
                                         "SequenceReverse", "_image_crop", "_image_resize"}));
}

// A bound that is not known becomes 1, which suits every size.
InputRole Bounded(Kind kind, const Dim& limit) { return {kind, std::max<int64_t>(limit.size, 1)}; }

// A typical pixel, as means and the divisors 127.5 and 255 are.
bool IsPixelSized(double value) { return value >= 50 && value <= 256; }

bool HoldsPixelSizedValues(const SourceNode& constant) {
  constexpr int kMaxChannels = 4;
  return constant.weight && constant.weight->count() <= kMaxChannels &&
         std::ranges::all_of(constant.weight->Load().ToVector<double>(), IsPixelSized);
}

bool ScalesPixels(const SourceGraph& graph, const SourceNode& node) {
  const double scalar = AttributeOr(node, "scalar", 0.0);
  if (IsAnyOf(node.op, {"_minus_scalar", "_div_scalar", "_npi_subtract_scalar",
                        "_npi_true_divide_scalar"})) {
    return IsPixelSized(scalar);
  }
  if (IsAnyOf(node.op, {"_mul_scalar", "_npi_multiply_scalar"})) return IsPixelSized(1 / scalar);
  return IsAnyOf(node.op,
                 {"broadcast_sub", "broadcast_div", "_npi_subtract", "_npi_true_divide"}) &&
         HoldsPixelSizedValues(graph.nodes[node.inputs.back().node]);
}

// What one operator makes of the values at `slot`.
InputRole RoleAt(const SourceGraph& graph, const SourceNode& node, int slot,
                 const TypeLookup& type_of) {
  const std::string& op = node.op;
  const Dims data = type_of(node.inputs[0]).value_or(TensorType()).dims;
  const auto along_axis = [&](int64_t default_axis) {
    return SizeAlong(data, AttributeOr(node, "axis", default_axis));
  };
  if (slot == 0) {
    if (IsEmbedding(node)) return Bounded(Kind::kIndex, AttributeOr<int64_t>(node, "input_dim", 1));
    if (op == "one_hot") return Bounded(Kind::kIndex, AttributeOr<int64_t>(node, "depth", 1));
    const bool may_be_image = data.empty() || data.size() >= 3;
    if (op == "_image_to_tensor" || (may_be_image && ScalesPixels(graph, node)))
      return {Kind::kPixels};
    return {};
  }
  if (op == "RNN" && AttributeOr(node, "use_sequence_length", false) &&
      slot + 1 == std::ssize(node.inputs)) {
    return Bounded(Kind::kLength, SizeAlong(data, 0));
  }
  if (op == "_contrib_hawkesll" && (slot == kHawkesMarks || slot == kHawkesLengths)) {
    const Dims lags = type_of(node.inputs[kHawkesLags]).value_or(TensorType()).dims;
    return slot == kHawkesMarks ? Bounded(Kind::kIndex, SizeAlong(data, 1))
                                : Bounded(Kind::kLength, SizeAlong(lags, 1));
  }
  // Dilations and lengths.
  if (op.starts_with("_contrib_sldwin_atten_") && (slot == 2 || op.ends_with("_mask_like"))) {
    return Bounded(Kind::kLength, SizeAlong(data, 1));
  }
  if (slot != 1) return {};
  if (op == "_contrib_count_sketch") {
    return Bounded(Kind::kIndex, AttributeOr<int64_t>(node, "out_dim", 1));
  }
  // No sizes that are drawn at random would fit, but the code 0 keeps an axis as it is.
  if (op == "_contrib_dynamic_reshape") return Bounded(Kind::kIndex, 1);
  if (IsAnyOf(op, {"take", "_sparse_retain"})) return Bounded(Kind::kIndex, along_axis(0));
  if (op == "_npi_advanced_indexing") return Bounded(Kind::kIndex, SizeAlong(data, 0));
  if (IsAnyOf(op, {"pick", "batch_take"})) return Bounded(Kind::kIndex, along_axis(-1));
  if (IsAnyOf(op, {"gather_nd", "_npi_advanced_indexing_multiple", "_npx_index_add",
                   "_npx_index_update"}) &&
      !data.empty()) {
    // Row k of the indices runs along axis k.
    const Dim rows = SizeAlong(type_of(node.inputs[1]).value_or(TensorType()).dims, 0);
    const auto indexed = std::span(data).first(
        rows.known() ? std::clamp<size_t>(rows.size, 1, data.size()) : data.size());
    return Bounded(Kind::kIndex, std::ranges::min(indexed, {}, &Dim::size));
  }
  if (IsAnyOf(op, {"SequenceMask", "SequenceLast", "SequenceReverse"})) {
    return Bounded(Kind::kLength, along_axis(0));
  }
  if (op == "softmax") return Bounded(Kind::kLength, along_axis(-1));
  return {};
}

// The role that suits both uses.
InputRole Stricter(const InputRole& a, const InputRole& b) {
  if (a.limit == 0 || b.limit == 0) return a.kind > b.kind ? a : b;
  if (a.kind == b.kind) return {a.kind, std::min(a.limit, b.limit)};
  const auto highest = [](const InputRole& role) {
    return role.limit - (role.kind == Kind::kIndex);
  };
  return Bounded(Kind::kLength, std::min(highest(a), highest(b)));
}

}  // namespace

InputRole InferRole(const SourceGraph& graph, int input, const TypeLookup& type_of) {
  std::vector<bool> carries(graph.nodes.size());
  carries[input] = true;
  InputRole role;
  for (int id : graph.LiveNodes()) {
    const SourceNode& node = graph.nodes[id];
    for (int slot = 0; slot < std::ssize(node.inputs); ++slot) {
      if (!carries[node.inputs[slot].node]) continue;
      if (PassesValuesOn(node, slot)) carries[id] = true;
      role = Stricter(role, RoleAt(graph, node, slot, type_of));
    }
  }
  return role;
}

bool IsUsedAsFloats(const SourceGraph& graph, int input) {
  const TypeLookup unknown = [](Edge) { return std::nullopt; };
  std::vector<bool> holds_integers(graph.nodes.size());
  holds_integers[input] = true;
  bool indexes = false;
  bool computes = false;
  for (int id : graph.LiveNodes()) {
    const SourceNode& node = graph.nodes[id];
    if (node.attributes.contains("dtype") && !IsEmbedding(node) && node.op != "one_hot") continue;
    if (node.op == "_image_to_tensor") continue;
    for (int slot = 0; slot < std::ssize(node.inputs); ++slot) {
      if (!holds_integers[node.inputs[slot].node]) continue;
      if (RoleAt(graph, node, slot, unknown).limit > 0) {
        indexes = true;
        continue;
      }
      if (slot == 0 && node.inputs.size() > 1 && IsParameterSlot(node, 1)) {
        const SourceNode& weight = graph.nodes[node.inputs[1].node];
        if (weight.kind == SourceNode::Kind::kParameter &&
            (!weight.weight || IsFloat(weight.weight->dtype()))) {
          return true;
        }
      }
      holds_integers[id] = true;
      computes |= !PassesValuesOn(node, slot);
    }
  }
  return indexes && computes;
}

}  // namespace onnxferry::mxnet
