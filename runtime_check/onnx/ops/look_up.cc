// Tables of keys and values.

#include <bit>
#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "runtime_check/kernels/indexing.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

// The attribute <prefix>_tensor, or whichever typed list stands in its place.
Tensor ListOf(const OnnxNode& node, const std::string& prefix) {
  if (const auto* tensor = node.Find<Tensor>(prefix + "_tensor")) return *tensor;
  if (const auto* strings = node.Find<Strings>(prefix + "_strings"))
    return Tensor::Vector(*strings);
  if (const auto* floats = node.Find<Floats>(prefix + "_floats")) return Tensor::Vector(*floats);
  return Tensor::Vector(node.Get<Ints>(prefix + "_int64s"));
}

Tensor DefaultOf(const OpCall& call, DType dtype) {
  if (const auto* tensor = call.node.Find<Tensor>("default_tensor")) return *tensor;
  if (dtype == kString) return Tensor::Scalar(call.String("default_string", "_Unused"));
  if (IsFloat(dtype)) return Tensor::Scalar(call.Float("default_float", -0.0F)).As(dtype);
  return Tensor::Scalar(call.Int("default_int64", -1)).As(dtype);
}

// Equal numbers get equal bits, and so do all NaNs.
Ints Comparable(const Tensor& numbers) {
  if (!IsFloat(numbers.dtype())) return numbers.ToVector<int64_t>();
  Ints bits;
  for (double number : numbers.ToVector<double>()) {
    bits.push_back(std::bit_cast<int64_t>(std::isnan(number) ? double{NAN} : number + 0.0));
  }
  return bits;
}

// A key that is not found gets the position after the last.
template <typename Key>
Ints Find(const std::vector<Key>& wanted, const std::vector<Key>& keys) {
  absl::flat_hash_map<Key, int64_t> table;
  for (size_t i = 0; i < keys.size(); ++i) table[keys[i]] = i;
  Ints positions;
  for (const Key& key : wanted) {
    const auto found = table.find(key);
    positions.push_back(found == table.end() ? std::ssize(keys) : found->second);
  }
  return positions;
}

Tensor LabelEncoder(const OpCall& call) {
  const Tensor& x = call.input(0);
  const Tensor keys = ListOf(call.node, "keys");
  const Tensor values = ListOf(call.node, "values");
  Require(keys.dtype() == x.dtype(), "the keys are not of the input's type");
  Require(keys.rank() == 1 && keys.shape() == values.shape(), "each key must have one value");
  const Ints positions = x.dtype() == kString
                             ? Find(x.ToVector<std::string>(), keys.ToVector<std::string>())
                             : Find(Comparable(x), Comparable(keys));
  const Tensors entries = {values, DefaultOf(call, values.dtype()).Reshaped({1})};
  return kernels::Gather(kernels::Concat(entries, 0), Tensor::Of(x.shape(), positions), 0);
}

constexpr OnnxOp kOps[] = {{"ai.onnx.ml.LabelEncoder", LabelEncoder}};

}  // namespace

std::span<const OnnxOp> LookUpOps() { return kOps; }

}  // namespace onnxferry::ops
