#include "frontend/mxnet/precision.h"

#include <cmath>

#include "frontend/mxnet/node_facts.h"

namespace onnxferry::mxnet {
namespace {

using Kind = SourceNode::Kind;

void Retype(SourceNode& variable, DType dtype) {
  variable.dtype = dtype;
  if (!variable.weight || variable.weight->dtype() == dtype) return;
  const LazyTensor stored = *variable.weight;
  variable.weight = LazyTensor(dtype, stored.shape(), [=] { return stored.Load().As(dtype); });
}

bool OverflowsFloat16(const SourceNode& node) {
  if (!node.weight || node.weight->dtype() != kFloat32) return false;
  const Tensor weight = node.weight->Load();
  const float highest = Highest(kFloat16);
  return std::ranges::any_of(weight.values<float>(),
                             [&](float x) { return std::abs(x) > highest; });
}

// Whether the operator clamps to bounds that keep their meaning in float16, as 1e-12 does not.
bool ClampsWithinFloat16(const SourceNode& node) {
  constexpr double kLeastNormal = 0x1p-14;
  const auto survives = [&](std::string_view name) {
    const double bound = std::abs(AttributeOr(node, name, 0.0));
    return bound == 0 || (bound >= kLeastNormal && bound <= Highest(kFloat16));
  };
  return IsAnyOf(node.op, {"clip", "_maximum_scalar", "_minimum_scalar"}) && survives("scalar") &&
         survives("a_min") && survives("a_max");
}

// The inputs that share the type of an operator's result, for an operator that is safe in float16.
struct HalfRule {
  size_t first_slot = 0;
  size_t end_slot = 0;
  bool always = false;  // Otherwise only where those inputs are float16 already.
};

std::optional<HalfRule> HalfRuleOf(const SourceNode& node) {
  const size_t all = node.inputs.size();
  if (all == 0) return std::nullopt;
  if (IsAnyOf(node.op, {"Convolution", "Deconvolution", "FullyConnected"}))
    return HalfRule{0, all, true};
  if (node.op == "Embedding" && all == 2 && AttributeOr(node, "dtype", kFloat32) == kFloat32) {
    return HalfRule{1, 2, true};
  }
  // Its statistics and its arithmetic stay float32.
  if (node.op == "BatchNorm" && !AttributeOr(node, "output_mean_var", false)) return HalfRule{0, 1};
  const bool bounded_pooling =
      node.op == "Pooling" &&
      IsAnyOf(AttributeOr<std::string>(node, "pool_type", "max"), {"max", "avg"});
  if (bounded_pooling || ClampsWithinFloat16(node) || OnlyRearranges(node) ||
      IsAnyOf(node.op, {"Activation", "LeakyReLU", "relu", "sigmoid", "tanh", "Dropout", "Pad",
                        "Concat", "UpSampling", "elemwise_add", "broadcast_add", "add_n",
                        "_npi_concatenate", "_npx_relu", "_npx_sigmoid"})) {
    return HalfRule{0, all};
  }
  return std::nullopt;
}

// Copies a float32 graph node by node, giving each input the precision that its consumer runs in.
class Narrower {
 public:
  explicit Narrower(const SourceGraph& wide)
      : wide_(wide), next_unused_id_(std::ssize(wide.nodes)) {
    narrow_.attributes = wide.attributes;
  }

  SourceGraph Run() && {
    for (int id = 0; id < std::ssize(wide_.nodes); ++id) Copy(id);
    for (const auto& [name, edge] : wide_.outputs) {
      narrow_.outputs.push_back({name, As(edge, /*half=*/false)});
    }
    return std::move(narrow_);
  }

 private:
  bool RunsInHalf(const SourceNode& node, const HalfRule& rule) const {
    bool follows_half = false;
    for (size_t slot = rule.first_slot; slot < rule.end_slot; ++slot) {
      const int producer = node.inputs[slot].node;
      if (OverflowsFloat16(wide_.nodes[producer])) return false;
      const bool is_parameter = wide_.nodes[producer].kind == Kind::kParameter;
      if (!rule.always && !is_half_[producer] && !is_parameter) return false;
      follows_half |= is_half_[producer];
    }
    return rule.always || follows_half;
  }

  void Copy(int id) {
    SourceNode node = wide_.nodes[id];
    const std::optional<HalfRule> rule = HalfRuleOf(node);
    const bool half = rule && RunsInHalf(node, *rule);
    for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
      node.inputs[slot] =
          As(node.inputs[slot], half && slot >= rule->first_slot && slot < rule->end_slot);
    }
    if (half && node.op == "Embedding") node.attributes["dtype"] = ToString(kFloat16);
    positions_.push_back(Append(std::move(node), wide_.IdInFile(id)));
    is_half_.push_back(half);
  }

  // The copy of a value of the wide graph, in one precision or the other.
  Edge As(Edge value, bool half) {
    const Edge copy{positions_[value.node], value.output};
    if (is_half_[value.node] == half) return copy;
    if (!converted_.contains(value)) {
      const SourceNode& producer = wide_.nodes[value.node];
      const std::string dtype = ToString(half ? kFloat16 : kFloat32);
      SourceNode converter{.name = absl::StrCat(producer.name, "_", dtype),
                           .op = "Cast",
                           .attributes = {{"dtype", dtype}},
                           .inputs = {copy}};
      if (producer.kind == Kind::kParameter) Retype(converter = producer, kFloat16);
      converted_[value] = Append(std::move(converter), next_unused_id_++);
    }
    return {converted_[value], 0};
  }

  int Append(SourceNode node, int id_in_file) {
    narrow_.nodes.push_back(std::move(node));
    narrow_.ids_in_file.push_back(id_in_file);
    return std::ssize(narrow_.nodes) - 1;
  }

  const SourceGraph& wide_;
  SourceGraph narrow_;
  int next_unused_id_;
  // By position in the wide graph.
  std::vector<int> positions_;
  std::vector<bool> is_half_;
  std::map<Edge, int> converted_;
};

}  // namespace

void ConvertToFloat32(SourceGraph& graph) {
  for (SourceNode& node : graph.nodes) {
    if (node.dtype && IsFloat(*node.dtype)) Retype(node, kFloat32);
    for (const char* name : {"dtype", "out_dtype"}) {
      if (IsFloat(AttributeOr(node, name, kBool))) node.attributes[name] = ToString(kFloat32);
    }
    std::ranges::for_each(node.subgraphs, ConvertToFloat32);
  }
}

void ConvertToMixedFloat16(SourceGraph& graph) {
  ConvertToFloat32(graph);
  graph = Narrower(graph).Run();
}

}  // namespace onnxferry::mxnet
