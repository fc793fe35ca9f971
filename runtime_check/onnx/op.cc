#include "runtime_check/onnx/op.h"

#include <algorithm>

namespace onnxferry {

const Tensor& OpCall::input(size_t index) const {
  Require(has(index), "input ", index, " is missing");
  return inputs[index];
}

DType OpCall::Type(std::string_view name, DType fallback) const {
  return ElementType(Int(name, static_cast<int64_t>(fallback)));
}

std::optional<Ints> OpCall::IntsFrom(std::string_view name, size_t index) const {
  if (has(index)) return inputs[index].ToVector<int64_t>();
  if (const Ints* list = node.Find<Ints>(name)) return *list;
  return std::nullopt;
}

DType ElementType(int64_t onnx_code) {
  Require(onnx_code > 0, "an element type is missing");
  const std::optional<DType> dtype = DTypeFromOnnx(onnx_code);
  if (!dtype) Refuse("ONNX element type ", onnx_code, " is not supported");
  return *dtype;
}

int64_t ResolveAxis(int64_t axis, int64_t rank) {
  Require(axis >= -rank && axis < rank, "axis ", axis, " is out of range for rank ", rank);
  return axis < 0 ? axis + rank : axis;
}

Ints ResolveAxes(Ints axes, int64_t rank) {
  for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
    *axis = ResolveAxis(*axis, rank);
    Require(std::find(axes.begin(), axis, *axis) == axis, "axis ", *axis, " is named twice");
  }
  return axes;
}

}  // namespace onnxferry
