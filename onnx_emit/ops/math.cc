// The operators of ops.h that compute.

#include <algorithm>
#include <numeric>

#include "onnx_emit/folding.h"
#include "onnx_emit/graph.h"
#include "onnx_emit/ops.h"

namespace onnxferry {
namespace {

Values Resolved(const Operand& a, const Operand& b) {
  Require(a.value() || b.value(), "at least one operand must be a tensor");
  const Value anchor = a.value() ? *a.value() : *b.value();
  return {a.Like(anchor), b.Like(anchor)};
}

void RequireBroadcastable(const Values& operands) {
  for (Value a : operands) {
    for (Value b : operands) {
      for (int64_t axis = -std::min(a.rank(), b.rank()); axis < 0; ++axis) {
        const Size& m = a.size(axis);
        const Size& n = b.size(axis);
        if (m == n || m == 1 || n == 1 || !m.known() || !n.known()) continue;
        Reject("shapes ", ToString(a.shape()), " and ", ToString(b.shape()), " do not broadcast");
      }
    }
  }
}

bool IsConstantScalar(Value x) { return x.constant() && x.rank() == 0; }

Value Binary(std::string_view op, const Operand& a, const Operand& b, OnnxAttributes attrs = {}) {
  const Values operands = Resolved(a, b);
  RequireBroadcastable(operands);
  // Arithmetic on a filled tensor is done once, on its one number.
  if (const Node* filled = ProducerIf(operands[0], "Expand");
      filled && IsConstantScalar(filled->inputs[0]) && IsConstantScalar(operands[1])) {
    const Value number = Emit(op, {filled->inputs[0], operands[1]}, std::move(attrs));
    return Emit("Expand", {number, filled->inputs[1]}, {}, operands[0].shape());
  }
  return Emit(op, operands, std::move(attrs));
}

// For an operator that changes nothing if its second operand is 1.
Value Scaling(std::string_view op, const Operand& a, const Operand& b) {
  const Values x = Resolved(a, b);
  const bool is_numeric = x[0].dtype() == x[1].dtype() && x[0].dtype() != kBool;
  return is_numeric && IsScalar(x[1], 1, x[0].rank()) ? x[0] : Binary(op, x[0], x[1]);
}

// ONNX Runtime's int64 Max, Min, Clip, Sign, ReduceMax and ReduceMin compare the low halves of two
// numbers as if they were signed, and so go wrong from 2^31 on. Its comparisons are right.
// uint32 is computed in int64.
bool HasFaultyOrdering(Value x) { return x.dtype() == kInt64 || x.dtype() == kUint32; }

Value Reduce(const std::string& op, Value x, Ints axes, bool keepdims) {
  if (axes.empty()) return x;
  // ONNX Runtime mistakes a negative axis of an empty tensor.
  for (int64_t& axis : axes) axis = x.Axis(axis);
  std::ranges::sort(axes);
  Require(std::ranges::adjacent_find(axes) == axes.end(), "an axis is listed twice");
  if (op == "ReduceSum" || x.builder().opset() >= 18) {
    return Emit(op, {x, x.builder().Vector(ToSizes(axes))}, {{"keepdims", int64_t{keepdims}}});
  }
  return Emit(op, {x}, {{"axes", axes}, {"keepdims", int64_t{keepdims}}});
}

Value ReduceByPosition(Value x, const Ints& axes, bool keepdims,
                       Value (*find)(Value, int64_t, bool)) {
  for (int64_t axis : axes) x = GatherElements(x, find(x, axis, true), axis);
  return keepdims ? x : Squeeze(x, axes);
}

Value FindExtreme(std::string_view op, Value x, int64_t axis, bool keepdims) {
  RequireAtLeast(x.size(axis), 1, "the length of the searched axis");
  return Emit(op, {x}, {{"axis", x.Axis(axis)}, {"keepdims", int64_t{keepdims}}});
}

bool IsTransposed(Value x) {
  const Node* cast = ProducerIf(BeforeNeutralSteps(x), "Cast");
  return x.rank() > 1 && ProducerIf(BeforeNeutralSteps(cast ? cast->inputs[0] : x), "Transpose");
}

}  // namespace

Value Add(const Operand& a, const Operand& b) { return Binary("Add", a, b); }
Value Sub(const Operand& a, const Operand& b) { return Binary("Sub", a, b); }
Value Mul(const Operand& a, const Operand& b) { return Scaling("Mul", a, b); }
Value Div(const Operand& a, const Operand& b) { return Scaling("Div", a, b); }
Value Pow(const Operand& a, const Operand& b) { return Binary("Pow", a, b); }
Value Mod(const Operand& a, const Operand& b) { return Binary("Mod", a, b); }
Value Fmod(const Operand& a, const Operand& b) { return Binary("Mod", a, b, {{"fmod", 1}}); }

Value Maximum(const Operand& a, const Operand& b) {
  const Values x = Resolved(a, b);
  return HasFaultyOrdering(x[0]) ? Where(x[0] < x[1], x[1], x[0]) : Binary("Max", a, b);
}

Value Minimum(const Operand& a, const Operand& b) {
  const Values x = Resolved(a, b);
  return HasFaultyOrdering(x[0]) ? Where(x[1] < x[0], x[1], x[0]) : Binary("Min", a, b);
}

Value Clip(Value x, const Operand& low, const Operand& high) {
  const Values operands = {x, low.Like(x), high.Like(x)};
  // ONNX Runtime fails to load a float64 Clip that it can bring next to a Relu.
  if (HasFaultyOrdering(x) || x.dtype() == kFloat64 || operands[1].rank() > 0 ||
      operands[2].rank() > 0) {
    return Minimum(Maximum(x, low), high);
  }
  return Emit("Clip", operands);
}

Value MatMul(Value a, Value b) {
  RequireEqual(a.size(-1), b.size(b.rank() == 1 ? 0 : -2), "the inner size of a matrix product");
  // ONNX Runtime fuses a Transpose into the product, which is then wrong beside a vector.
  if (b.rank() == 1 && IsTransposed(a)) return Squeeze(MatMul(a, Unsqueeze(b, {1})), {-1});
  if (a.rank() == 1 && IsTransposed(b)) return Squeeze(MatMul(Unsqueeze(a, {0}), b), {-2});
  return Emit("MatMul", {a, b});
}

Value Equal(const Operand& a, const Operand& b) {
  const Values x = Resolved(a, b);
  if (x[0].dtype() == kString) x[0].builder().RequireOpset(19, "comparing strings");
  return Binary("Equal", a, b);
}
Value Less(const Operand& a, const Operand& b) { return Binary("Less", a, b); }
Value LessOrEqual(const Operand& a, const Operand& b) {
  // Before opset 16, ONNX's checker cannot infer the type of LessOrEqual.
  if (Resolved(a, b)[0].builder().opset() < 16) return Less(a, b) | Equal(a, b);
  return Binary("LessOrEqual", a, b);
}
Value operator&(Value a, Value b) { return Binary("And", a, b); }
Value operator|(Value a, Value b) { return Binary("Or", a, b); }
Value operator^(Value a, Value b) { return Binary("Xor", a, b); }

Value operator!(Value x) {
  const Node* negation = ProducerIf(x, "Not");
  return negation ? negation->inputs[0] : Emit("Not", {x});
}

Value IsNaN(Value x) {
  return IsFloat(x.dtype()) ? Emit("IsNaN", {x}) : Full(x.builder(), kBool, x.shape(), 0);
}

Value IsInf(Value x) {
  return IsFloat(x.dtype()) ? Emit("IsInf", {x}) : Full(x.builder(), kBool, x.shape(), 0);
}

Value Where(Value condition, const Operand& a, const Operand& b) {
  Values arms = Resolved(a, b);
  if (const Node* negation = ProducerIf(condition, "Not")) {
    return Where(negation->inputs[0], arms[1], arms[0]);
  }
  const Values operands = {condition, arms[0], arms[1]};
  RequireBroadcastable(operands);
  Require(condition.dtype() == kBool, "the condition of Where must be bool");
  return Emit("Where", operands);
}

Value operator-(Value x) { return IsUnsignedInteger(x.dtype()) ? 0 - x : Emit("Neg", {x}); }
Value Abs(Value x) { return Emit("Abs", {x}); }
Value Sign(Value x) {
  return HasFaultyOrdering(x) ? Cast(x > 0, x.dtype()) - Cast(x < 0, x.dtype()) : Emit("Sign", {x});
}
Value Floor(Value x) { return IsFloat(x.dtype()) ? Emit("Floor", {x}) : x; }
Value Ceil(Value x) { return IsFloat(x.dtype()) ? Emit("Ceil", {x}) : x; }
Value Round(Value x) { return IsFloat(x.dtype()) ? Emit("Round", {x}) : x; }
Value Sqrt(Value x) { return Emit("Sqrt", {x}); }
Value Exp(Value x) { return Emit("Exp", {x}); }
Value Log(Value x) { return Emit("Log", {x}); }
Value Tanh(Value x) { return Emit("Tanh", {x}); }
Value Sigmoid(Value x) { return Emit("Sigmoid", {x}); }
Value Relu(Value x) { return IsFloat(x.dtype()) ? Emit("Relu", {x}) : Maximum(x, 0); }

Value Cast(Value x, DType dtype) {
  if (x.dtype() == dtype) return x;
  // A conversion that lost nothing can be skipped, unless the detour changes what overflow does.
  if (const Node* earlier = ProducerIf(x, "Cast")) {
    const Value source = earlier->inputs[0];
    const bool same_kind = IsFloat(source.dtype()) == IsFloat(x.dtype());
    if (Holds(x.dtype(), source.dtype()) && (same_kind || Holds(dtype, source.dtype()))) {
      return Cast(source, dtype);
    }
  }
  // ONNX Runtime drops the first of two Casts, rounding and all, if the second narrows to an
  // integer. A node between them prevents that.
  if (const Node* earlier = ProducerIf(BeforeNeutralSteps(x), "Cast");
      earlier && !Holds(x.dtype(), earlier->inputs[0].dtype()) && IsInteger(dtype) &&
      SizeOf(dtype) < SizeOf(x.dtype())) {
    return Squeeze(Cast(Unsqueeze(x, {0}), dtype), {0});
  }
  return Emit("Cast", {x}, {{"to", static_cast<int64_t>(dtype)}});
}

Value ReduceSum(Value x, const Ints& axes, bool keepdims) {
  return Reduce("ReduceSum", x, axes, keepdims);
}
Value ReduceMean(Value x, const Ints& axes, bool keepdims) {
  return Reduce("ReduceMean", x, axes, keepdims);
}
Value ReduceProd(Value x, const Ints& axes, bool keepdims) {
  return Reduce("ReduceProd", x, axes, keepdims);
}
Value ReduceMax(Value x, const Ints& axes, bool keepdims) {
  return HasFaultyOrdering(x) ? ReduceByPosition(x, axes, keepdims, ArgMax)
                              : Reduce("ReduceMax", x, axes, keepdims);
}
Value ReduceMin(Value x, const Ints& axes, bool keepdims) {
  return HasFaultyOrdering(x) ? ReduceByPosition(x, axes, keepdims, ArgMin)
                              : Reduce("ReduceMin", x, axes, keepdims);
}

Value ArgMax(Value x, int64_t axis, bool keepdims) {
  return FindExtreme("ArgMax", x, axis, keepdims);
}
Value ArgMin(Value x, int64_t axis, bool keepdims) {
  return FindExtreme("ArgMin", x, axis, keepdims);
}

Value CumSum(Value x, int64_t axis, bool exclusive, bool reverse) {
  OnnxAttributes attributes;
  if (exclusive) attributes.emplace_back("exclusive", 1);
  if (reverse) attributes.emplace_back("reverse", 1);
  return Emit("CumSum", {x, x.builder().Scalar(x.Axis(axis))}, attributes);
}

Value Softmax(Value x, int64_t axis) { return Emit("Softmax", {x}, {{"axis", x.Axis(axis)}}); }
Value LogSoftmax(Value x, int64_t axis) {
  return Emit("LogSoftmax", {x}, {{"axis", x.Axis(axis)}});
}

Ranked TopK(Value x, const Size& k, int64_t axis, bool largest) {
  RequireAtLeast(x.size(axis), k, "the length of the axis to choose from");
  Sizes shape = x.shape();
  shape[x.Axis(axis)] = k;
  const Values results =
      EmitMany("TopK", {x, x.builder().Vector({k})}, 2,
               {{"axis", x.Axis(axis)}, {"largest", int64_t{largest}}}, {shape, shape});
  return {results[0], results[1]};
}

Ints AxisRange(int64_t begin, int64_t end) {
  Ints axes(std::max<int64_t>(end - begin, 0));
  std::iota(axes.begin(), axes.end(), begin);
  return axes;
}

}  // namespace onnxferry
