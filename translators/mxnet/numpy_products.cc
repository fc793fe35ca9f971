// NumPy's products of tensors, traces and polynomials.

#include <algorithm>

#include "frontend/mxnet/attrs/numpy_math.h"
#include "onnx_emit/linalg/einsum.h"
#include "onnx_emit/reductions.h"
#include "translators/mxnet/common/elementwise.h"
#include "translators/mxnet/common/reduction.h"
#include "translators/mxnet/common/slicing.h"
#include "translators/translator.h"

namespace onnxferry::mxnet {
namespace {

Value MatrixProduct(Value a, Value b) {
  RequireFloat(a, "the first operand");
  RequireSameDType(a, b);
  RequireRankAtLeast(a, 1, "the first operand");
  RequireRankAtLeast(b, 1, "the second operand");
  return MatMul(a, b);
}

// The axes that are not among `summed`.
Ints FreeAxes(Value x, const Ints& summed) {
  const Ints sorted = SortedAxes(x, summed);
  Ints free = AxisRange(0, x.rank());
  std::erase_if(free, [&](int64_t axis) { return std::ranges::binary_search(sorted, axis); });
  return free;
}

Value Tensordot(Value a, Value b, const TensordotAttrs& attrs) {
  if (a.rank() == 0 || b.rank() == 0) return Broadcasting<Mul>(a, b);
  RequireEqual(attrs.b_axes.size(), attrs.a_axes.size(), "the number of axes to sum over");
  Ints a_order = FreeAxes(a, attrs.a_axes);
  const Ints b_free = FreeAxes(b, attrs.b_axes);
  Sizes shape;
  for (int64_t axis : a_order) shape.push_back(a.size(axis));
  for (int64_t axis : b_free) shape.push_back(b.size(axis));
  const Size rows = CountAlong(a, a_order);
  Size depth = 1;
  Ints b_order;
  for (size_t i = 0; i < attrs.a_axes.size(); ++i) {
    a_order.push_back(a.Axis(attrs.a_axes[i]));
    b_order.push_back(b.Axis(attrs.b_axes[i]));
    depth = depth * RequireEqual(b.size(b_order.back()), a.size(a_order.back()), "a summed size");
  }
  b_order.insert(b_order.end(), b_free.begin(), b_free.end());
  const Value left = Reshape(Transpose(a, a_order), {rows, depth});
  const Value right = Reshape(Transpose(b, b_order), {depth, CountAlong(b, b_free)});
  return Reshape(MatrixProduct(left, right), shape);
}

Value TensordotOverCount(Value a, Value b, const TensordotCountAttrs& attrs) {
  if (a.rank() == 0 || b.rank() == 0) return Tensordot(a, b, {});
  Require(attrs.axes >= 0 && attrs.axes <= std::min(a.rank(), b.rank()), "cannot sum over ",
          attrs.axes, " axes of operands of rank ", a.rank(), " and ", b.rank());
  return Tensordot(a, b, {AxisRange(-attrs.axes, 0), AxisRange(0, attrs.axes)});
}

Value Dot(Value a, Value b) {
  const bool is_matmul = a.rank() > 0 && (b.rank() == 1 || b.rank() == 2);
  return is_matmul ? MatrixProduct(a, b) : Tensordot(a, b, {{-1}, {-2}});
}

Value EinsteinSum(std::span<const Value> operands, const EinsumAttrs& attrs) {
  RequireEqual(operands.size(), attrs.num_args, "the number of inputs");
  for (Value operand : operands) RequireSameDType(RequireNumbers(operand), operands[0]);
  return Einsum(attrs.subscripts, operands);
}

Value Kronecker(Value a, Value b) {
  const int64_t rank = std::max(a.rank(), b.rank());
  Sizes blocks;
  Sizes cells;
  Sizes shape;
  for (int64_t axis = -rank; axis < 0; ++axis) {
    const Size outer = -axis <= a.rank() ? a.size(axis) : 1;
    const Size inner = -axis <= b.rank() ? b.size(axis) : 1;
    blocks.insert(blocks.end(), {outer, 1});
    cells.insert(cells.end(), {1, inner});
    shape.push_back(outer * inner);
  }
  return Reshape(Broadcasting<Mul>(Reshape(a, blocks), Reshape(b, cells)), shape);
}

Values Components(Value x, int64_t axis) {
  const int64_t count = x.size(axis).number();
  Require(count == 2 || count == 3, "a cross product needs 2 or 3 components, but found ", count);
  Values components;
  for (int64_t i = 0; i < count; ++i) components.push_back(Gather(x, x.builder().Scalar(i), axis));
  return components;
}

Value Cross(Value a, Value b, const CrossAttrs& attrs) {
  RequireSameDType(RequireNumbers(a), b);
  const Values u = Components(a, attrs.axisa);
  const Values v = Components(b, attrs.axisb);
  // A missing third component gives no term, so it never meets an infinity.
  auto minor = [&](size_t i, size_t j) {
    if (i == u.size() || j == v.size()) return -(u[j] * v[i]);
    if (j == u.size() || i == v.size()) return u[i] * v[j];
    return u[i] * v[j] - u[j] * v[i];
  };
  if (u.size() == 2 && v.size() == 2) return minor(0, 1);
  const Value product = Stack({minor(1, 2), minor(2, 0), minor(0, 1)}, -1);
  return product.rank() == 1 ? product : MoveAxis(product, -1, attrs.axisc);
}

Value Trace(Value x, const TraceAttrs& attrs) {
  return WrappingSum(Diagonal(RequireNumbers(x), attrs.diagonal), {x.rank() - 2});
}

Value Polyval(Value coefficients, Value x) {
  RequireRank(coefficients, 1, "the coefficients");
  RequireSameDType(coefficients, RequireNumbers(x));
  auto horner = [&](Value i, const Values& so_far) {
    return Step{.states = {so_far[0] * x + Gather(coefficients, i)}};
  };
  constexpr int64_t kMostUnrolled = 32;
  const Size count = coefficients.size(0);
  Values value = {FullLike(x, 0)};
  if (!count.known() || count.number() > kMostUnrolled) {
    return Loop(x.builder(), count, {}, value, horner).states[0];
  }
  for (int64_t i = 0; i < count.number(); ++i) value = horner(x.builder().Scalar(i), value).states;
  return value[0];
}

constexpr Translator kNumpyProducts[] = {
    {"_np_dot", Bind<Dot>},
    {"_npi_dot", Bind<Dot>},
    {"_npi_matmul", Bind<MatrixProduct>},
    {"_npi_tensordot", Bind<Tensordot>},
    {"_npi_tensordot_int_axes", Bind<TensordotOverCount>},
    {"_npi_einsum", Bind<EinsteinSum>},
    {"_npi_kron", Bind<Kronecker>},
    {"_npi_cross", Bind<Cross>},
    {"_np_trace", Bind<Trace>},
    {"_npi_trace", Bind<Trace>},
    {"_npi_polyval", Bind<Polyval>},
};

}  // namespace

std::span<const Translator> NumpyProductsTranslators() { return kNumpyProducts; }

}  // namespace onnxferry::mxnet
