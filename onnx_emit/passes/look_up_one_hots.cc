#include <algorithm>
#include <optional>

#include "onnx_emit/graph.h"
#include "onnx_emit/layers.h"
#include "onnx_emit/ops.h"
#include "onnx_emit/passes/passes.h"

namespace onnxferry {
namespace {

// Row i has its 1 in column `places[indices[i, 0]]`, or has none where that is -1.
struct OneHot {
  Value indices;
  Ints places;
};

// Columns of a matrix, next to each other.
struct Block {
  Value columns;
  std::optional<OneHot> one_hot;
};

// The table and the indices, if x picks from a small constant by a matrix of one column.
std::optional<std::pair<Tensor, Value>> AsLookUp(Value x, std::string_view op, int64_t table_rank) {
  constexpr int64_t kLargestTable = 1 << 20;
  const Node* gather = ProducerIf(x, op);
  if (!gather || gather->ToOnnx().Get<int64_t>("batch_dims", 0) != 0) return std::nullopt;
  const Value table = gather->inputs[0], indices = gather->inputs[1];
  if (!table.constant() || table.count().number() > kLargestTable) return std::nullopt;
  const std::optional<Tensor> data = table.data();
  if (!data || table.rank() != table_rank || indices.rank() != 2 || indices.size(1) != 1) {
    return std::nullopt;
  }
  return std::pair(*data, indices);
}

// GatherND(rows of zeros and ones, indices).
std::optional<OneHot> AsReadyRows(Value x) {
  const auto look_up = AsLookUp(x, "GatherND", 2);
  if (!look_up) return std::nullopt;
  const auto& [table, indices] = *look_up;
  const std::vector<double> cells = table.ToVector<double>();
  Ints places(table.size(0), -1);
  for (int64_t i = 0; i < std::ssize(cells); ++i) {
    if (cells[i] == 0) continue;
    int64_t& place = places[i / table.size(1)];
    if (cells[i] != 1 || place >= 0) return std::nullopt;
    place = i % table.size(1);
  }
  return OneHot{indices, places};
}

// Gather(places, indices) == Iota(width).
std::optional<OneHot> AsComparison(Value x) {
  const Node* equal = ProducerIf(x, "Equal");
  if (!equal || !x.size(1).known()) return std::nullopt;
  const int64_t width = x.size(1).number();
  const Value keys = equal->inputs[1];
  const std::optional<Tensor> listed = keys.data();
  const bool counts_up = listed ? keys.dtype() == kInt64 && keys.rank() == 1 &&
                                      listed->ToVector<int64_t>() == AxisRange(0, width)
                                : keys.Is(Iota(x.builder(), width));
  const auto look_up = counts_up ? AsLookUp(equal->inputs[0], "Gather", 1) : std::nullopt;
  if (!look_up) return std::nullopt;
  Ints places = look_up->first.ToVector<int64_t>();
  std::ranges::replace_if(places, [&](int64_t place) { return place < 0 || place >= width; }, -1);
  return OneHot{look_up->second, places};
}

// Looks through at most `depth` casts and joins.
std::vector<Block> BlocksOf(Value matrix, int depth = 32) {
  if (depth == 0) return {{matrix}};
  std::vector<Block> blocks;
  if (const Node* cast = ProducerIf(matrix, "Cast"); cast && cast->inputs[0].dtype() != kString) {
    blocks = BlocksOf(cast->inputs[0], depth - 1);
    for (Block& block : blocks) block.columns = Cast(block.columns, matrix.dtype());
    return blocks;
  }
  const Node* concat = ProducerIf(matrix, "Concat");
  if (!concat || matrix.Axis(concat->ToOnnx().Get<int64_t>("axis", 0)) != 1) {
    const std::optional<OneHot> rows = AsReadyRows(matrix);
    return {{matrix, rows ? rows : AsComparison(matrix)}};
  }
  for (Value part : concat->inputs) {
    std::ranges::move(BlocksOf(part, depth - 1), std::back_inserter(blocks));
  }
  return blocks;
}

bool IsLinearLayer(const Node& node) {
  if (node.op != "Gemm" || node.scope->depth > 0 || SizeOf(node.outputs[0].dtype) < 4) return false;
  const OnnxNode gemm = node.ToOnnx();
  return gemm.Get<int64_t>("transA", 0) == 0 && gemm.Get("alpha", 1.0F) == 1 &&
         gemm.Get("beta", 1.0F) == 1 && node.inputs[1].constant() &&
         (node.inputs.size() < 3 || (node.inputs[2].constant() && node.inputs[2].rank() == 1));
}

void LookUp(Node& gemm) {
  Builder& builder = *gemm.builder;
  std::vector<Block> blocks = BlocksOf(gemm.inputs[0]);
  if (!std::ranges::all_of(blocks, [](const Block& b) { return b.columns.size(1).known(); })) {
    return;
  }
  const int64_t outputs = gemm.outputs[0].shape[1].number();
  // Beyond this, ONNX Runtime multiplies faster than it copies and adds rows.
  constexpr int64_t kMostOutputsPerColumn = 6;
  for (Block& block : blocks) {
    if (block.columns.size(1).number() * kMostOutputsPerColumn < outputs) block.one_hot.reset();
  }
  if (std::ranges::none_of(blocks, [](const Block& b) { return b.one_hot.has_value(); })) return;

  const bool transposed = gemm.ToOnnx().Get<int64_t>("transB", 0) == 1;
  const Value weight = transposed ? Transpose(gemm.inputs[1], {1, 0}) : gemm.inputs[1];
  const Value bias = gemm.inputs.size() > 2 ? gemm.inputs[2] : Value();
  Values terms, other_columns, other_weights;
  Size begin = 0;
  for (const auto& [columns, one_hot] : blocks) {
    const Value rows = Narrow(weight, 0, begin, columns.size(1));
    begin = begin + columns.size(1);
    if (!one_hot) {
      other_columns.push_back(columns);
      other_weights.push_back(rows);
      continue;
    }
    const Value places = builder.Constant(Tensor::Vector(one_hot->places));
    terms.push_back(GatherND(Gather(Pad(rows, {0, 0}, {1, 0}), places), one_hot->indices));
  }
  if (!other_columns.empty()) {
    const Value rest = Transpose(Concat(other_weights, 0), {1, 0});
    terms.push_back(Linear(Concat(other_columns, 1), rest, bias));
  } else if (bias.defined()) {
    terms.push_back(bias);
  }
  gemm.op = "Sum";
  gemm.inputs = terms;
  gemm.attributes = {};
}

}  // namespace

void LookUpOneHots(std::span<const Value> outputs) {
  for (Node* node : LiveNodes(outputs)) {
    if (!IsLinearLayer(*node)) continue;
    node->builder->graph().origin = node->name;
    LookUp(*node);
  }
}

}  // namespace onnxferry
