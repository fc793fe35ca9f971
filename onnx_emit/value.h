#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/onnx_model.h"
#include "onnx_emit/size.h"

namespace onnxferry {

struct Node;

// A typed tensor in the graph being built. It is a handle: pass it by value. Its rank is always
// known, and it is valid as long as its builder is.
class Value {
 public:
  // No value: an optional input that is left out.
  Value() = default;
  Value(Node* node, int output) : node_(node), output_(output) {}

  bool defined() const { return node_ != nullptr; }
  Builder& builder() const;
  DType dtype() const;
  const Sizes& shape() const;
  TensorType type() const;
  int64_t rank() const { return std::ssize(shape()); }
  Size count() const { return Product(shape()); }

  // Makes an axis that counts from the end count from the start. Rejects one out of range.
  int64_t Axis(int64_t axis) const;
  const Size& size(int64_t axis) const { return shape()[Axis(axis)]; }
  // The sizes of axes [begin, end), where a negative number counts from the end.
  Sizes sizes(int64_t begin, int64_t end) const;
  Sizes sizes(int64_t begin) const { return sizes(begin, rank()); }

  // Null unless this is a constant. One from a model without weights has no data.
  const LazyTensor* constant() const;
  // The constant's elements, if it is one and has them. Meant for small tensors.
  std::optional<Tensor> data() const;

  // For the builder's own rewrites; translators have no need of these.
  Node* node() const { return node_; }
  int output() const { return output_; }
  bool Is(const Value& other) const { return node_ == other.node_ && output_ == other.output_; }

 private:
  Node* node_ = nullptr;
  int output_ = 0;
};
using Values = std::vector<Value>;

// A Value, or a literal or Size that takes the dtype of the Value beside it.
class Operand {
 public:
  // NOLINTBEGIN(*-explicit-*)
  Operand(Value value) : held_(value) {}
  Operand(const Size& size) : held_(size) {}
  Operand(double number) : held_(number) {}
  template <std::integral T>
  Operand(T number) : held_(Size(number)) {}
  // NOLINTEND(*-explicit-*)

  const Value* value() const { return std::get_if<Value>(&held_); }
  // A literal becomes a scalar. A float type rounds it; an integer type must hold it exactly.
  Value Like(Value neighbour) const;

 private:
  std::variant<Value, Size, double> held_;
};

// Rejects a value of another rank, as "<what> must have rank 4, but is float32[2,3]".
void RequireRank(Value x, int64_t rank, const std::string& what);
void RequireSameDType(Value a, Value b);

}  // namespace onnxferry
