#include "translators/sklearn/common/arrays.h"

#include <cmath>

#include "onnx_emit/layers.h"

namespace onnxferry::sklearn {

DType Promoted(DType a, DType b) {
  return Holds(kFloat32, a) && Holds(kFloat32, b) ? kFloat32 : kFloat64;
}

float RoundedDown(double x) {
  const auto nearest = static_cast<float>(x);
  return nearest > x ? std::nextafter(nearest, -INFINITY) : nearest;
}

Value AsFloats(Value x) { return IsFloat(x.dtype()) ? x : Cast(x, kFloat64); }

Value Like(Value x, const Tensor& array) { return x.builder().Constant(array.As(x.dtype())); }

Value PromotedFor(Value x, const Tensor& array) {
  return Cast(x, Promoted(x.dtype(), array.dtype()));
}

Value Affine(Value x, const Tensor& coef, const Tensor& intercept) {
  x = PromotedFor(x, coef);
  const Value weight = Like(x, coef);
  if (!intercept.defined()) return Linear(x, weight, {});
  return Linear(x, weight, Expand(Like(x, intercept), {weight.size(0)}));
}

Value SumInOrder(const Values& terms) { return terms.size() == 1 ? terms[0] : Emit("Sum", terms); }

Value AsMatrix(Value x) { return x.rank() == 1 ? Unsqueeze(x, {1}) : x; }

Value ColumnOf(Value x, int64_t column) { return Gather(x, x.builder().Scalar(column), 1); }

Value ColumnsOf(Value x, const Ints& columns) {
  if (x.size(1) == std::ssize(columns) && columns == AxisRange(0, std::ssize(columns))) return x;
  return Gather(x, x.builder().Constant(Tensor::Vector(columns)), 1);
}

Value SquaredNorms(Value rows) { return ReduceSum(rows * rows, {1}, true); }

Value DividedUnlessByZero(Value x, Value divisor) { return x / Where(divisor == 0, 1, divisor); }

}  // namespace onnxferry::sklearn
