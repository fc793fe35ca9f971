#include "frontend/mxnet/input_roles.h"

#include <map>
#include <numeric>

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

bool IsIndexSlot(const SourceGraph& graph, const SourceNode& node, int slot) {
  return RoleAt(graph, node, slot, [](Edge) { return std::nullopt; }).limit > 0;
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

// The input of a control-flow node that feeds each input of one of its subgraphs.
Ints FeedingSlots(const SourceNode& node, int subgraph) {
  const auto places = [&](std::string_view name) { return AttributeOr(node, name, Ints()); };
  if (node.op.ends_with("_cond") || node.op.ends_with("_while_loop")) {
    if (subgraph == 0) return places("cond_input_locs");
    if (node.op.ends_with("_while_loop")) return places("func_input_locs");
    return places(subgraph == 1 ? "then_input_locs" : "else_input_locs");
  }
  if (node.op != "_CachedOp" && !node.op.ends_with("_foreach")) return {};
  Ints slots(node.inputs.size());
  std::iota(slots.begin(), slots.end(), 0);
  int64_t slot = 0;
  for (std::string_view list : {"in_data_locs", "in_state_locs", "remain_locs"}) {
    for (int64_t place : places(list)) {
      Require(place >= 0 && place < std::ssize(slots), "node \"", node.name, "\" has no input ",
              place);
      slots[place] = slot++;
    }
  }
  return slots;
}

// What the subgraphs of a node make of the values at `slot`. Only their inputs have known types.
InputRole RoleInside(const SourceNode& node, int slot, const TypeLookup& type_of) {
  const int64_t sequences = std::ssize(AttributeOr(node, "in_data_locs", Ints()));
  InputRole role;
  for (int index = 0; index < std::ssize(node.subgraphs); ++index) {
    const SourceGraph& body = node.subgraphs[index];
    const Ints slots = FeedingSlots(node, index);
    std::map<int, int64_t> slot_of;
    for (int id = 0; id < std::ssize(body.nodes) && slot_of.size() < slots.size(); ++id) {
      if (body.nodes[id].kind == SourceNode::Kind::kInput)
        slot_of.emplace(id, slots[slot_of.size()]);
    }
    const TypeLookup type_inside = [&](Edge edge) -> std::optional<TensorType> {
      const auto fed = slot_of.find(edge.node);
      if (fed == slot_of.end() || fed->second < 0 || fed->second >= std::ssize(node.inputs))
        return std::nullopt;
      std::optional<TensorType> type = type_of(node.inputs[fed->second]);
      if (type && fed->second < sequences && !type->dims.empty()) {
        type->dims.erase(type->dims.begin());
      }
      return type;
    };
    for (const auto& [id, feeder] : slot_of) {
      if (feeder == slot) role = Stricter(role, InferRole(body, id, type_inside));
    }
  }
  return role;
}

// Whether an operand only chooses among the others' values, or lends its shape, so that its type
// need not be theirs.
bool OnlySteers(const SourceGraph& graph, const SourceNode& node, int slot) {
  if (IsAnyOf(node.op, {"where", "_npi_where"})) return slot == 0;
  if (IsAnyOf(node.op, {"scatter_nd", "_contrib_index_copy", "_contrib_boolean_mask"})) {
    return slot == 1;
  }
  return !node.subgraphs.empty() || (slot > 0 && OnlyRearranges(node)) ||
         IsIndexSlot(graph, node, slot);
}

// The type of each node, as far as the files state it or an operand hands it on.
std::vector<std::optional<DType>> StatedTypes(const SourceGraph& graph) {
  std::vector<std::optional<DType>> types(graph.nodes.size());
  for (int id : graph.LiveNodes()) {
    const SourceNode& node = graph.nodes[id];
    types[id] = node.weight ? node.weight->dtype() : node.dtype;
    if (IsAnyOf(node.op, {"shape_array", "size_array", "_npi_argmax", "_npi_argmin"})) {
      types[id] = kInt64;
    } else if (node.is_operator()) {
      types[id] = AttributeOr<std::optional<DType>>(node, "dtype", std::nullopt);
    }
    for (int slot = 0; slot < std::ssize(node.inputs) && !types[id]; ++slot) {
      if (!OnlySteers(graph, node, slot)) types[id] = types[node.inputs[slot].node];
    }
  }
  return types;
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
      const InputRole here = node.subgraphs.empty() ? RoleAt(graph, node, slot, type_of)
                                                    : RoleInside(node, slot, type_of);
      // Where the bound is not known, indices that are all 0 would prove nothing.
      if (here.limit != 1 || type_of(node.inputs[0])) role = Stricter(role, here);
    }
  }
  return role;
}

bool IsUsedAsFloats(const SourceGraph& graph, int input) {
  const std::vector<std::optional<DType>> types = StatedTypes(graph);
  const auto meets_another_type = [&](const SourceNode& node) {
    for (int slot = 0; slot < std::ssize(node.inputs); ++slot) {
      const std::optional<DType> type = types[node.inputs[slot].node];
      if (IsBatchNorm(node) && type == kFloat32) continue;  // Its statistics, beside half floats.
      if (type && type != types[input] && !OnlySteers(graph, node, slot)) return true;
    }
    return false;
  };
  std::vector<bool> holds_integers(graph.nodes.size());
  holds_integers[input] = true;
  bool indexes = false;
  bool computes = false;
  bool reaches_layer = false;
  for (int id : graph.LiveNodes()) {
    const SourceNode& node = graph.nodes[id];
    if (node.attributes.contains("dtype") && !IsEmbedding(node) && node.op != "one_hot") continue;
    if (node.op == "_image_to_tensor") continue;
    for (int slot = 0; slot < std::ssize(node.inputs); ++slot) {
      if (!holds_integers[node.inputs[slot].node]) continue;
      if (IsIndexSlot(graph, node, slot)) {
        indexes = true;
      } else if (!OnlySteers(graph, node, slot) && meets_another_type(node)) {
        return false;
      } else if (slot == 0 && node.inputs.size() > 1 && IsParameterSlot(node, 1) &&
                 graph.nodes[node.inputs[1].node].kind == SourceNode::Kind::kParameter) {
        reaches_layer = true;
      } else {
        holds_integers[id] = true;
        computes |= !PassesValuesOn(node, slot);
      }
    }
  }
  return reaches_layer || (indexes && computes);
}

}  // namespace onnxferry::mxnet
