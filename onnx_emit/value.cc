#include "onnx_emit/value.h"

#include <algorithm>
#include <cmath>

#include "onnx_emit/graph.h"
#include "onnx_emit/ops.h"

namespace onnxferry {
namespace {

const Node& Checked(const Node* node) {
  if (!node) Reject("a required input is missing");
  return *node;
}

}  // namespace

Builder& Value::builder() const { return *Checked(node_).builder; }
DType Value::dtype() const { return Checked(node_).outputs[output_].dtype; }
const Sizes& Value::shape() const { return Checked(node_).outputs[output_].shape; }

TensorType Value::type() const {
  TensorType type{dtype()};
  for (const Size& size : shape()) {
    const std::string text = size.known() ? "" : ToString(size);
    type.dims.push_back(size.known() ? Dim(size.number()) : text == "?" ? Dim() : Dim(text));
  }
  return type;
}

int64_t Value::Axis(int64_t axis) const {
  if (axis < -rank() || axis >= rank()) {
    Reject("axis ", axis, " is out of range for a rank-", rank(), " input",
           rank() > 0 ? absl::StrCat("; use an axis from ", -rank(), " to ", rank() - 1) : "");
  }
  return axis < 0 ? axis + rank() : axis;
}

Sizes Value::sizes(int64_t begin, int64_t end) const {
  auto position = [&](int64_t axis) { return axis == rank() ? axis : Axis(axis); };
  const int64_t first = position(begin);
  return {shape().begin() + first, shape().begin() + std::max(first, position(end))};
}

const LazyTensor* Value::constant() const {
  return Checked(node_).kind == Node::Kind::kConstant ? &node_->constant : nullptr;
}

std::optional<Tensor> Value::data() const {
  if (!constant() || !constant()->has_data()) return std::nullopt;
  return constant()->Load();
}

Value Operand::Like(Value neighbour) const {
  if (const Value* held = value()) return *held;
  Builder& builder = neighbour.builder();
  const DType dtype = neighbour.dtype();
  const Size* size = std::get_if<Size>(&held_);
  if (size && !size->known()) return Cast(builder.Scalar(*size), dtype);

  const Tensor literal =
      size ? Tensor::Scalar(size->number()) : Tensor::Scalar(std::get<double>(held_));
  const Tensor converted = literal.As(dtype);
  if (!IsFloat(dtype) && converted.Item<double>() != literal.Item<double>()) {
    Refuse(ToString(dtype), " cannot hold ", literal.Item<double>());
  }
  return builder.Constant(converted);
}

void RequireRank(Value x, int64_t rank, const std::string& what) {
  if (x.rank() != rank) Reject(what, " must have rank ", rank, ", but is ", ToString(x.type()));
}

void RequireSameDType(Value a, Value b) {
  if (a.dtype() == b.dtype()) return;
  Reject("the operands must have one element type, but are ", ToString(a.dtype()), " and ",
         ToString(b.dtype()));
}

}  // namespace onnxferry
