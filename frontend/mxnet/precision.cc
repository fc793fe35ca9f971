#include "frontend/mxnet/precision.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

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

// The limits of float16.
constexpr double kLeastNormal = 0x1p-14;
constexpr double kMostExactWhole = 2048;

bool KeepsItsMeaning(double number) {
  return number == 0 || (std::abs(number) >= kLeastNormal && std::abs(number) <= Highest(kFloat16));
}

// What float16 would do to a weight, besides rounding it.
struct Harm {
  bool overflows = false;   // As the -1e9 of a mask does.
  bool merges_ids = false;  // It holds only whole numbers, and float16 lacks some of that size.
  bool loses_some = false;  // An element vanishes, as an epsilon does.
  bool loses_all = false;
};

Harm HarmTo(const SourceNode& node) {
  if (!node.weight || node.weight->dtype() != kFloat32) return {};
  const Tensor weight = node.weight->Load();
  float peak = 0;
  bool is_whole = true;
  bool has_tiny = false;
  for (float x : weight.values<float>()) {
    peak = std::max(peak, std::abs(x));
    is_whole = is_whole && x == std::trunc(x);
    has_tiny |= x != 0 && std::abs(x) < kLeastNormal;
  }
  return {.overflows = peak > Highest(kFloat16),
          .merges_ids = is_whole && peak > kMostExactWhole,
          .loses_some = has_tiny,
          .loses_all = has_tiny && peak < kLeastNormal};
}

// The numbers among the attributes that meet the data.
std::vector<double> ConstantsOf(const SourceNode& node) {
  std::vector<double> constants;
  for (const char* name : {"scalar", "a_min", "a_max", "constant_value"}) {
    constants.push_back(AttributeOr(node, name, 0.0));
  }
  return constants;
}

bool IsBoundedPooling(const SourceNode& node) {
  return node.op == "Pooling" &&
         IsAnyOf(AttributeOr<std::string>(node, "pool_type", "max"), {"max", "avg"});
}

// Whether the result may leave float16's range, although the inputs are of an ordinary size.
bool Magnifies(const SourceNode& node) {
  const auto overflows = [](double number) { return std::abs(number) > Highest(kFloat16); };
  return std::ranges::any_of(ConstantsOf(node), overflows) ||
         (node.op == "Pooling" && !IsBoundedPooling(node)) ||
         IsAnyOf(node.op, {"sum", "nansum", "prod", "nanprod", "norm", "exp", "expm1", "square",
                           "_np_sum", "_npi_sum", "_np_prod", "_npi_prod", "_np_cumsum",
                           "_npi_cumsum", "_npi_norm", "_npi_exp", "_npi_expm1", "_npi_square"});
}

// Whether the result is of an ordinary size again, whatever the inputs are.
bool Normalizes(const SourceNode& node) {
  const std::string op =
      node.op == "Activation" ? AttributeOr<std::string>(node, "act_type", "") : node.op;
  return IsBatchNorm(node) ||
         IsAnyOf(op, {"LayerNorm", "GroupNorm", "InstanceNorm", "L2Normalization", "softmax",
                      "masked_softmax", "SoftmaxActivation", "sigmoid", "tanh", "log", "log1p",
                      "rsqrt", "elemwise_div", "broadcast_div", "_npx_sigmoid", "_npi_tanh",
                      "_npi_log", "_npi_log1p", "_npi_true_divide"});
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
  if (!std::ranges::all_of(ConstantsOf(node), KeepsItsMeaning)) return std::nullopt;
  if (IsBoundedPooling(node) || OnlyRearranges(node) ||
      IsAnyOf(node.op, {"Activation", "LeakyReLU", "relu", "sigmoid", "tanh", "clip",
                        "_maximum_scalar", "_minimum_scalar", "Dropout", "Pad", "Concat",
                        "UpSampling", "elemwise_add", "broadcast_add", "add_n", "_npi_add",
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
  struct Copied {
    int position;
    bool is_half;
    bool may_be_large;
    Harm harm;
  };

  bool RunsInHalf(const SourceNode& node, const HalfRule& rule) const {
    bool follows_half = false;
    for (size_t slot = rule.first_slot; slot < rule.end_slot; ++slot) {
      const SourceNode& producer = wide_.nodes[node.inputs[slot].node];
      const Copied& input = copies_[node.inputs[slot].node];
      if (input.may_be_large) return false;
      // Among a layer's weights, small ones hardly count. Elsewhere one may be an epsilon.
      if (rule.always ? slot == 1 && input.harm.loses_all : input.harm.loses_some) return false;
      const bool is_float_weight =
          producer.kind == Kind::kParameter && producer.dtype.value_or(kFloat32) == kFloat32;
      if (!rule.always && !input.is_half && !is_float_weight) return false;
      follows_half |= input.is_half;
    }
    return rule.always || follows_half;
  }

  bool MayBeLarge(const SourceNode& node) const {
    const auto is_large = [&](Edge input) { return copies_[input.node].may_be_large; };
    if (IsEmbedding(node)) return !node.inputs.empty() && is_large(node.inputs.back());
    return Magnifies(node) || (!Normalizes(node) && std::ranges::any_of(node.inputs, is_large));
  }

  void Copy(int id) {
    SourceNode node = wide_.nodes[id];
    const std::optional<HalfRule> rule = HalfRuleOf(node);
    const bool half = rule && RunsInHalf(node, *rule);
    const Harm harm = HarmTo(node);
    const bool large = harm.overflows || harm.merges_ids || MayBeLarge(node);
    for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
      node.inputs[slot] =
          As(node.inputs[slot], half && slot >= rule->first_slot && slot < rule->end_slot);
    }
    if (half && node.op == "Embedding") node.attributes["dtype"] = ToString(kFloat16);
    copies_.push_back({Append(std::move(node), wide_.IdInFile(id)), half, large, harm});
  }

  // The copy of a value of the wide graph, in one precision or the other.
  Edge As(Edge value, bool half) {
    const Edge copy{copies_[value.node].position, value.output};
    if (copies_[value.node].is_half == half) return copy;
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
  std::vector<Copied> copies_;  // By position in the wide graph.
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
