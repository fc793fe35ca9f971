// NumPy's products of tensors, traces and polynomials.

#include <algorithm>

#include "frontend/mxnet/attrs/numpy_math.h"
#include "runtime_check/kernels/einsum.h"
#include "runtime_check/kernels/elementwise.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/movement.h"
#include "runtime_check/kernels/reduce.h"
#include "runtime_check/reference.h"
#include "runtime_check/references/mxnet/common/axis.h"
#include "runtime_check/references/mxnet/common/reduction.h"
#include "runtime_check/references/mxnet/common/slicing.h"

namespace onnxferry::mxnet {
namespace {

using enum Agreement;
using kernels::Multiply;

Tensor MatrixProduct(const Tensor& a, const Tensor& b) { return kernels::MatMul(a, b); }

// A matrix with the summed axes, in the order given, along its rows. Adds the other sizes to
// `shape`.
Tensor SummedLast(const Tensor& x, const Ints& summed, Shape& shape) {
  const std::vector<bool> is_summed = MarkAxes(x, summed);
  Ints order = kernels::AllAxes(x.rank());
  std::erase_if(order, [&](int64_t axis) { return is_summed[axis]; });
  for (int64_t axis : order) shape.push_back(x.size(axis));
  Ints last;
  for (int64_t axis : summed) {
    last.push_back(std::ssize(order));
    order.push_back(CheckedAxis(axis, x.rank()));
  }
  return LinesAlong(kernels::Transpose(x, order), last);
}

Tensor Tensordot(const Tensor& a, const Tensor& b, const TensordotAttrs& attrs) {
  if (a.rank() == 0 || b.rank() == 0) return Multiply(a, b);
  Shape shape;
  const Tensor left = SummedLast(a, attrs.a_axes, shape);
  const Tensor right = SummedLast(b, attrs.b_axes, shape);
  return kernels::MatMul(left, right, {.b = true}).Reshaped(shape);
}

Tensor TensordotOverCount(const Tensor& a, const Tensor& b, const TensordotCountAttrs& attrs) {
  TensordotAttrs pairs;
  for (int64_t i = 0; i < attrs.axes && a.rank() > 0 && b.rank() > 0; ++i) {
    pairs.a_axes.push_back(a.rank() - attrs.axes + i);
    pairs.b_axes.push_back(CheckedAxis(i, b.rank()));
  }
  return Tensordot(a, b, pairs);
}

Tensor Dot(const Tensor& a, const Tensor& b) {
  return Tensordot(a, b, {{-1}, {std::max<int64_t>(b.rank() - 2, 0)}});
}

Tensor EinsteinSum(std::span<const Tensor> operands, const EinsumAttrs& attrs) {
  return kernels::Einsum(attrs.subscripts, operands);
}

// Each element of `a` fills a block the shape of `b`, and `b` is repeated in every block.
Tensor Kronecker(const Tensor& a, const Tensor& b) {
  Shape outer = a.shape();
  Shape inner = b.shape();
  Shape& shorter = a.rank() < b.rank() ? outer : inner;
  shorter.insert(shorter.begin(), std::abs(a.rank() - b.rank()), 1);
  const Tensor tiles = kernels::Tile(b.Reshaped(inner), outer);
  Shape spaced;
  Ints repeats;
  for (size_t axis = 0; axis < outer.size(); ++axis) {
    spaced.insert(spaced.end(), {outer[axis], 1});
    repeats.insert(repeats.end(), {1, inner[axis]});
  }
  return Multiply(kernels::Tile(a.Reshaped(spaced), repeats).Reshaped(tiles.shape()), tiles);
}

Tensor Cross(const Tensor& a, const Tensor& b, const CrossAttrs& attrs) {
  const int64_t a_axis = CheckedAxis(attrs.axisa, a.rank());
  const int64_t b_axis = CheckedAxis(attrs.axisb, b.rank());
  auto term = [&](int64_t i, int64_t j) {
    if (i >= a.size(a_axis) || j >= b.size(b_axis)) return Tensor::Zeros(a.dtype(), {});
    return Multiply(kernels::Pick(a, a_axis, i), kernels::Pick(b, b_axis, j));
  };
  Tensors c;
  for (int64_t k = 0; k < 3; ++k) {
    c.push_back(kernels::Subtract(term((k + 1) % 3, (k + 2) % 3), term((k + 2) % 3, (k + 1) % 3)));
  }
  if (a.size(a_axis) == 2 && b.size(b_axis) == 2) return c[2];
  return kernels::Stack(c, c[2].rank() == 0 ? 0 : CheckedAxis(attrs.axisc, c[2].rank() + 1));
}

Tensor Trace(const Tensor& x, const TraceAttrs& attrs) {
  return Reduce(Diagonal(x, attrs.diagonal), kernels::Reduction::kSum, {x.rank() - 2}, false);
}

Tensor Polyval(const Tensor& coefficients, const Tensor& x) {
  Tensor value = Tensor::Zeros(x.dtype(), x.shape());
  for (int64_t i = 0; i < coefficients.size(0); ++i) {
    value = kernels::Add(Multiply(value, x), kernels::Pick(coefficients, 0, i));
  }
  return value;
}

constexpr Reference kNumpyProducts[] = {
    {"_np_dot", Bind<Dot>, kSummed},
    {"_npi_dot", Bind<Dot>, kSummed},
    {"_npi_matmul", Bind<MatrixProduct>, kSummed},
    {"_npi_tensordot", Bind<Tensordot>, kSummed},
    {"_npi_tensordot_int_axes", Bind<TensordotOverCount>, kSummed},
    {"_npi_einsum", Bind<EinsteinSum>, kSummed},
    {"_npi_kron", Bind<Kronecker>, kRounded},
    {"_npi_cross", Bind<Cross>, kSummed},
    {"_np_trace", Bind<Trace>, kSummed},
    {"_npi_trace", Bind<Trace>, kSummed},
    {"_npi_polyval", Bind<Polyval>, kSummed},
};

}  // namespace

std::span<const Reference> NumpyProductsReferences() { return kNumpyProducts; }

}  // namespace onnxferry::mxnet
