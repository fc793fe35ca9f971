#pragma once

// ONNX's operators as functions of Values, with ONNX's meaning, at any opset. Axes may count from
// the end. Operands that need it must have the same dtype: nothing is promoted.

#include <functional>
#include <optional>

#include "onnx_emit/builder.h"

namespace onnxferry {

// Arithmetic, with broadcasting. At least one operand is a Value. Integer division truncates, and
// fails at run time on a zero divisor.
Value Add(const Operand& a, const Operand& b);
Value Sub(const Operand& a, const Operand& b);
Value Mul(const Operand& a, const Operand& b);
Value Div(const Operand& a, const Operand& b);
Value Pow(const Operand& a, const Operand& b);
Value Mod(const Operand& a, const Operand& b);      // Integers; takes the divisor's sign.
Value Fmod(const Operand& a, const Operand& b);     // Takes the dividend's sign.
Value Maximum(const Operand& a, const Operand& b);  // Passes NaN on.
Value Minimum(const Operand& a, const Operand& b);
Value Clip(Value x, const Operand& low, const Operand& high);
Value MatMul(Value a, Value b);

// These give and take bool.
Value Equal(const Operand& a, const Operand& b);
Value Less(const Operand& a, const Operand& b);
Value LessOrEqual(const Operand& a, const Operand& b);
Value operator&(Value a, Value b);
Value operator|(Value a, Value b);
Value operator^(Value a, Value b);
Value operator!(Value x);
Value IsNaN(Value x);
Value IsInf(Value x);
// Evaluates both arms. At least one of them is a Value.
Value Where(Value condition, const Operand& a, const Operand& b);

template <typename A, typename B>
concept HasValue = std::same_as<A, Value> || std::same_as<B, Value>;

// clang-format off
template <typename A, typename B> requires HasValue<A, B> Value operator+(const A& a, const B& b) { return Add(a, b); }
template <typename A, typename B> requires HasValue<A, B> Value operator-(const A& a, const B& b) { return Sub(a, b); }
template <typename A, typename B> requires HasValue<A, B> Value operator*(const A& a, const B& b) { return Mul(a, b); }
template <typename A, typename B> requires HasValue<A, B> Value operator/(const A& a, const B& b) { return Div(a, b); }
template <typename A, typename B> requires HasValue<A, B> Value operator==(const A& a, const B& b) { return Equal(a, b); }
template <typename A, typename B> requires HasValue<A, B> Value operator!=(const A& a, const B& b) { return !Equal(a, b); }
template <typename A, typename B> requires HasValue<A, B> Value operator<(const A& a, const B& b) { return Less(a, b); }
template <typename A, typename B> requires HasValue<A, B> Value operator>(const A& a, const B& b) { return Less(b, a); }
template <typename A, typename B> requires HasValue<A, B> Value operator<=(const A& a, const B& b) { return LessOrEqual(a, b); }
template <typename A, typename B> requires HasValue<A, B> Value operator>=(const A& a, const B& b) { return LessOrEqual(b, a); }
// clang-format on

Value operator-(Value x);
Value Abs(Value x);
Value Sign(Value x);
Value Floor(Value x);
Value Ceil(Value x);
Value Round(Value x);  // Ties to even.
Value Sqrt(Value x);
Value Exp(Value x);
Value Log(Value x);
Value Tanh(Value x);
Value Sigmoid(Value x);
Value Relu(Value x);
Value Cast(Value x, DType dtype);

// Reductions. No axes means that nothing is reduced. ReduceMax and ReduceMin may or may not pass a
// NaN on, as runtimes differ.
Value ReduceSum(Value x, const Ints& axes, bool keepdims = false);
Value ReduceMean(Value x, const Ints& axes, bool keepdims = false);
Value ReduceProd(Value x, const Ints& axes, bool keepdims = false);
Value ReduceMax(Value x, const Ints& axes, bool keepdims = false);
Value ReduceMin(Value x, const Ints& axes, bool keepdims = false);
// int64. The first of equals wins; what a NaN does is up to the runtime.
Value ArgMax(Value x, int64_t axis, bool keepdims = false);
Value ArgMin(Value x, int64_t axis, bool keepdims = false);
Value CumSum(Value x, int64_t axis, bool exclusive = false, bool reverse = false);
Value Softmax(Value x, int64_t axis);
Value LogSoftmax(Value x, int64_t axis);

struct Ranked {
  Value values;
  Value indices;  // int64. The first of equals comes first.
};
Ranked TopK(Value x, const Size& k, int64_t axis, bool largest = true);

// The axes [begin, end).
Ints AxisRange(int64_t begin, int64_t end);

// Shapes. A size of 0 is a real 0, and one size may be -1.
Value Reshape(Value x, Sizes shape);
Value Transpose(Value x, const Ints& permutation);
Value MoveAxis(Value x, int64_t from, int64_t to);
Value Squeeze(Value x, const Ints& axes);
Value Unsqueeze(Value x, const Ints& axes);
// Broadcasts x to exactly `shape`.
Value Expand(Value x, const Sizes& shape);
Value Tile(Value x, const Sizes& repeats);
Value Concat(const Values& parts, int64_t axis);
Value Stack(const Values& parts, int64_t axis);
Values Split(Value x, int64_t axis, const Sizes& lengths);

// One axis of a slice. Bounds count from the end when negative and are clamped, as in ONNX. An
// absent bound is the end that the step starts from, or runs to.
struct Interval {
  int64_t axis = 0;
  std::optional<Size> begin;
  std::optional<Size> end;
  int64_t step = 1;
};
Value Slice(Value x, const std::vector<Interval>& intervals);
// `length` elements from `begin`, which must lie inside the axis.
Value Narrow(Value x, int64_t axis, const Size& begin, const Size& length);

// `before` and `after` have one entry for each axis. Modes: "constant", "edge" and "reflect".
Value Pad(Value x, const Sizes& before, const Sizes& after, const Operand& fill = 0,
          const std::string& mode = "constant");

// Indexing, by int64 indices. One that is out of range fails at run time.
Value Gather(Value x, Value indices, int64_t axis = 0);
Value GatherElements(Value x, Value indices, int64_t axis);
Value GatherND(Value x, Value indices, int64_t batch_dims = 0);
// Reductions: "none", "add", "mul", "max" and "min".
Value ScatterElements(Value x, Value indices, Value updates, int64_t axis,
                      const std::string& reduction = "none");
Value ScatterND(Value x, Value indices, Value updates, const std::string& reduction = "none");
// int64[rank, count].
Value NonZero(Value x);

// Values from nothing.
Value Full(Builder& builder, DType dtype, const Sizes& shape, double number);
Value FullLike(Value x, double number);
// int64: 0, 1, ..., count - 1.
Value Iota(Builder& builder, const Size& count);

// Control flow. Each body is called once, and may use any Value made before it. A Value or Size
// made inside must not be kept for use outside.
Values If(Value condition, const std::function<Values()>& then_body,
          const std::function<Values()>& else_body);

struct Step {
  Values states;  // With the dtypes and shapes of the initial ones.
  Values rows;    // Each is stacked along a new first axis.
  Value go_on;    // For Loop: a bool scalar. Left out, the loop goes on.
};
struct Steps {
  Values states;
  Values stacked;
};
// Runs `body` at most `trips` times, while the condition holds. `start` may be left out.
Steps Loop(Builder& builder, const Size& trips, Value start, const Values& states,
           const std::function<Step(Value iteration, const Values& states)>& body);
// Runs `body` on the rows of `sequences`.
Steps Scan(const Values& sequences, const Values& states,
           const std::function<Step(const Values& rows, const Values& states)>& body);

}  // namespace onnxferry
