#include "runtime_check/kernels/einsum.h"

#include "runtime_check/onnx/op.h"

namespace onnxferry::ops {
namespace {

Tensor Einsum(const OpCall& call) {
  return kernels::Einsum(call.node.Get<std::string>("equation"), call.inputs);
}

constexpr OnnxOp kOps[] = {{"Einsum", Einsum}};

}  // namespace

std::span<const OnnxOp> EinsumOps() { return kOps; }

}  // namespace onnxferry::ops
