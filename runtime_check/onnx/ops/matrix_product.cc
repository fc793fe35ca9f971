#include "runtime_check/kernels/einsum.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/factorizations.h"
#include "runtime_check/kernels/float_lane.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

Tensor MatMul(const OpCall& call) { return kernels::MatMul(call.input(0), call.input(1)); }

// Halves are rounded once, at the end.
Tensor Operand(const Tensor& x) { return IsFloat(x.dtype()) ? kernels::Widened(x) : x; }

Tensor Scaled(const Tensor& x, float factor) {
  return factor == 1 ? x : kernels::MapFloats(x, [factor](auto v) { return v * factor; });
}

Tensor Gemm(const OpCall& call) {
  const Tensor &a = call.input(0), &b = call.input(1);
  // Since opset 29, A may be a vector or a stack.
  if (b.rank() != 2 || (a.rank() != 2 && call.opset() < 29)) {
    Reject("expected two matrices, but found ", ToString(a.type()), " and ", ToString(b.type()));
  }
  Tensor y = kernels::MatMul(Operand(a), Operand(b), {call.Flag("transA"), call.Flag("transB")});
  y = Scaled(y, call.Float("alpha", 1));
  if (const float beta = call.Float("beta", 1); call.has(2) && beta != 0) {
    y = kernels::Add(y, kernels::Expand(Scaled(Operand(call.input(2)), beta), y.shape()));
  }
  return y.As(a.dtype());
}

Tensor Einsum(const OpCall& call) {
  return kernels::Einsum(call.node.Get<std::string>("equation"), call.inputs);
}

Tensor Det(const OpCall& call) {
  return kernels::Determinant(call.input(0)).As(call.input(0).dtype());
}

constexpr OnnxOp kOps[] = {{"Det", Det}, {"Einsum", Einsum}, {"Gemm", Gemm}, {"MatMul", MatMul}};

}  // namespace

std::span<const OnnxOp> MatrixProductOps() { return kOps; }

}  // namespace onnxferry::ops
