#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime_check/kernels/elementwise.h"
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

// Gaussian elimination with row pivoting, in place.
double Determinant(double* matrix, int64_t n) {
  auto row = [&](int64_t i) { return matrix + i * n; };
  double product = 1;
  for (int64_t k = 0; k < n; ++k) {
    int64_t pivot = k;
    for (int64_t i = k + 1; i < n; ++i) {
      if (std::abs(row(i)[k]) > std::abs(row(pivot)[k])) pivot = i;
    }
    if (row(pivot)[k] == 0) return 0;
    if (pivot != k) std::swap_ranges(row(k), row(k + 1), row(pivot));
    product *= pivot == k ? row(k)[k] : -row(k)[k];
    for (int64_t i = k + 1; i < n; ++i) {
      const double factor = row(i)[k] / row(k)[k];
      for (int64_t j = k + 1; j < n; ++j) row(i)[j] -= factor * row(k)[j];
    }
  }
  return product;
}

Tensor Det(const OpCall& call) {
  const Tensor& x = call.input(0);
  const int64_t n = x.size(-1);
  if (x.size(-2) != n) Reject("expected square matrices, but found ", ToString(x.type()));
  std::vector<double> matrices = x.ToVector<double>();
  Tensor y = Tensor::Uninitialized(kFloat64, {x.shape().begin(), x.shape().end() - 2});
  double* matrix = matrices.data();
  for (double& determinant : y.mutable_values<double>()) {
    determinant = Determinant(matrix, n);
    matrix += n * n;
  }
  return y.As(x.dtype());
}

constexpr OnnxOp kOps[] = {{"Det", Det}, {"Gemm", Gemm}, {"MatMul", MatMul}};

}  // namespace

std::span<const OnnxOp> MatrixProductOps() { return kOps; }

}  // namespace onnxferry::ops
