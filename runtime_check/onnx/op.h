#pragma once

// How an ONNX operator is written: a function of an OpCall, and a row in the table at the foot of
// its family's file. `ops/matrix_product.cc` would hold:
//
//   namespace onnxferry::ops {
//   namespace {
//   Tensor MatMul(const OpCall& call) { return kernels::MatMul(call.input(0), call.input(1)); }
//   constexpr OnnxOp kOps[] = {{"MatMul", MatMul}};
//   }  // namespace
//   std::span<const OnnxOp> MatrixProductOps() { return kOps; }
//   }  // namespace onnxferry::ops
//
// The build finds the table by the file's name. The evaluator puts the node's name on errors.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/onnx_model.h"
#include "frontend/call.h"
#include "runtime_check/onnx/evaluator.h"

namespace onnxferry {

// A node and its operands. Nothing about them has been validated.
struct OpCall {
  const OnnxNode& node;
  std::span<const Tensor> inputs;
  Opsets opsets;
  const OuterValues& outer;

  int opset() const { return opsets.standard; }
  int64_t output_count() const { return std::ssize(node.outputs); }

  bool has(size_t index) const { return index < inputs.size() && inputs[index].defined(); }
  // Rejects an input that is left out.
  const Tensor& input(size_t index) const;
  // An undefined Tensor for an input that is left out.
  Tensor optional(size_t index) const { return has(index) ? inputs[index] : Tensor(); }

  int64_t Int(std::string_view name) const { return node.Get<int64_t>(name); }
  int64_t Int(std::string_view name, int64_t fallback) const { return node.Get(name, fallback); }
  bool Flag(std::string_view name, bool fallback = false) const { return Int(name, fallback) != 0; }
  float Float(std::string_view name, float fallback) const { return node.Get(name, fallback); }
  std::string String(std::string_view name, const char* fallback) const {
    return node.Get<std::string>(name, fallback);
  }
  Ints IntList(std::string_view name, const Ints& fallback = {}) const {
    return node.Get(name, fallback);
  }
  // An attribute that holds an element type. Refuses a type that we lack.
  DType Type(std::string_view name, DType fallback) const;
  // A list that older opsets give as an attribute, and newer ones as an input.
  std::optional<Ints> IntsFrom(std::string_view name, size_t index) const;
};

// Refuses an element type that we lack.
DType ElementType(int64_t onnx_code);

// Counts a negative axis from the end. Rejects one out of range.
int64_t ResolveAxis(int64_t axis, int64_t rank);
// Also rejects an axis that is named twice.
Ints ResolveAxes(Ints axes, int64_t rank);

// A row of a family's table. An operator outside ai.onnx is named "ai.onnx.ml.Binarizer". It may
// give more outputs than the node asks for.
class OnnxOp {
 public:
  constexpr OnnxOp(std::string_view name, Tensor (*one)(const OpCall&)) : name_(name), one_(one) {}
  constexpr OnnxOp(std::string_view name, Tensors (*many)(const OpCall&))
      : name_(name), many_(many) {}

  std::string_view name() const { return name_; }
  Tensors Run(const OpCall& call) const { return one_ ? Tensors{one_(call)} : many_(call); }

 private:
  std::string_view name_;
  Tensor (*one_)(const OpCall&) = nullptr;
  Tensors (*many_)(const OpCall&) = nullptr;
};

std::vector<Family<OnnxOp>> OnnxOpFamilies();

}  // namespace onnxferry
