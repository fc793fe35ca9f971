#include "onnx_emit/folding.h"

#include <algorithm>

#include "onnx_emit/schemas/schemas.h"

namespace onnxferry {
namespace {

// A result this small is cheaper to store than to compute, whatever it is made from.
constexpr int64_t kSmallBytes = 16 << 10;
// So is a range, up to this size, since some runtimes cannot compute one.
constexpr int64_t kRangeBytes = 1 << 20;
// Work on no more elements than this is done at once, so that equal results are shared.
constexpr int64_t kImmediateElements = 256;
// A recipe is run anew for each of its users, so a long one is run once and kept instead.
constexpr int64_t kMaxRecipeSteps = 32;

// Past this size, a result that outgrows each of its inputs must be accounted for by the weights.
// Otherwise a short chain that joins a constant to itself would fill the disk.
constexpr int64_t kFreeGrowthBytes = 1 << 20;

int64_t BytesOf(const LazyTensor& constant) { return constant.count() * SizeOf(constant.dtype()); }

bool WeightsAmountTo(const Graph& graph, int64_t bytes) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    if (node.kind == Node::Kind::kConstant && node.recipe_steps == 0)
      bytes -= BytesOf(node.constant);
    return bytes <= 0;
  });
}

}  // namespace

bool IsRandom(const Node& node) {
  return node.op.starts_with("Random") || node.op == "Multinomial" || node.op == "Bernoulli" ||
         node.op == "Dropout";
}

bool IsScalar(Value x, double number, int64_t rank) {
  const std::optional<Tensor> data =
      x.constant() && x.rank() <= rank && x.count() == 1 ? x.data() : std::nullopt;
  if (!data || x.dtype() == kString) return false;
  const Tensor literal = Tensor::Scalar(number);
  return data->Item<double>() ==
         (IsFloat(x.dtype()) ? literal.As(x.dtype()).Item<double>() : number);
}

Value OperandBeside(const Node& node, double number) {
  const Value a = node.inputs[0], b = node.inputs[1];
  if (IsScalar(b, number, a.rank())) return a;
  return IsScalar(a, number, b.rank()) ? b : Value();
}

Value BeforeNeutralSteps(Value x) {
  while (true) {
    const Node& node = *x.node();
    const bool commutes = node.op == "Add" || node.op == "Mul";
    if (!commutes && node.op != "Sub" && node.op != "Div") return x;
    const Value same = OperandBeside(node, node.op == "Mul" || node.op == "Div" ? 1 : 0);
    if (!same.defined() || (!commutes && !same.Is(node.inputs[0]))) return x;
    x = same;
  }
}

std::optional<Values> Fold(Builder& builder, const Node& node) {
  // Runtimes look for a weight's DequantizeLinear, to run the layer on integers.
  if (!builder.options().evaluate || IsRandom(node) || node.op == "DequantizeLinear") return {};

  std::vector<std::optional<LazyTensor>> inputs;
  int64_t elements = 0;
  int64_t bytes_read = 0;
  int64_t largest_read = 0;
  int64_t steps = std::ssize(node.outputs);
  bool has_data = true;
  for (Value input : node.inputs) {
    inputs.emplace_back();
    if (!input.defined()) continue;
    if (!input.constant()) return {};
    const LazyTensor& constant = inputs.back().emplace(*input.constant());
    elements += constant.count();
    bytes_read += BytesOf(constant);
    largest_read = std::max(largest_read, BytesOf(constant));
    steps += input.node()->recipe_steps;
    has_data = has_data && constant.has_data();
  }
  int64_t bytes_written = 0;
  for (const Node::Output& output : node.outputs) {
    if (!AllKnown(output.shape) || std::ranges::count(output.shape, kUnknownSize) > 0) return {};
    elements += Product(output.shape).number();
    bytes_written += Product(output.shape).number() * SizeOf(output.dtype);
  }
  const int64_t allowed = node.op == "Range" ? kRangeBytes : kSmallBytes;
  if (bytes_written > std::max(bytes_read, allowed)) return {};
  if (bytes_written > std::max(largest_read, kFreeGrowthBytes) &&
      !WeightsAmountTo(builder.graph(), bytes_written)) {
    return {};
  }

  auto compute = [evaluate = builder.options().evaluate, onnx = node.ToOnnx(), inputs,
                  opsets = Opsets{builder.opset(), kNewestMlOpset}] {
    Tensors loaded;
    for (const auto& input : inputs) loaded.push_back(input ? input->Load() : Tensor());
    return evaluate(onnx, loaded, opsets);
  };
  Values constants;
  if (has_data && (elements <= kImmediateElements || steps > kMaxRecipeSteps)) {
    for (const Tensor& result : compute()) {
      constants.push_back(builder.Constant(result));
      if (result.count() > kImmediateElements) constants.back().node()->recipe_steps = 1;
    }
    return constants;
  }
  // A result is named after the weight that it is made from.
  const Value largest = std::ranges::max(node.inputs, {}, [](Value input) {
    return input.defined() ? input.constant()->count() : -1;
  });
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    std::function<Tensor()> load;
    if (has_data) load = [compute, i] { return compute()[i]; };
    const LazyTensor recipe(node.outputs[i].dtype, Numbers(node.outputs[i].shape), std::move(load));
    constants.push_back(builder.Constant(recipe, largest.node()->name));
    constants.back().node()->recipe_steps = std::min(steps, kMaxRecipeSteps);
  }
  return constants;
}

}  // namespace onnxferry
