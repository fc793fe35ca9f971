#include "translators/sklearn/common/search.h"

#include <bit>
#include <cmath>

namespace onnxferry::sklearn {
namespace {

Value CountWhile(Value x, Value edges, Value (*precedes)(const Operand&, const Operand&)) {
  constexpr int64_t kFewEdges = 8;
  const int64_t count = edges.size(1).number();
  if (count == 0) return Full(x.builder(), kInt64, x.shape(), 0);
  if (count <= kFewEdges) {
    return Cast(ReduceSum(Cast(precedes(edges, Unsqueeze(x, {2})), kFloat32), {2}), kInt64);
  }
  const auto padded = static_cast<int64_t>(std::bit_ceil<uint64_t>(count + 1));
  const Value table = Pad(edges, {0, 0}, {0, padded - count}, NAN);
  Value found = Full(x.builder(), kInt64, x.shape(), 0);
  for (int64_t step = padded / 2; step > 0; step /= 2) {
    found = found + Cast(precedes(LookUp(table, found + (step - 1)), x), kInt64) * step;
  }
  return found;
}

}  // namespace

Value CountAtMost(Value x, Value edges) { return CountWhile(x, edges, LessOrEqual); }
Value CountBelow(Value x, Value edges) { return CountWhile(x, edges, Less); }

Value LookUp(Value table, Value positions) {
  Sizes rows = table.sizes(1);
  rows[0] = table.size(0) * table.size(1);
  return Gather(Reshape(table, rows),
                positions + Iota(table.builder(), table.size(0)) * table.size(1));
}

}  // namespace onnxferry::sklearn
