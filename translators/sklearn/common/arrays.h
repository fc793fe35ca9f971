#pragma once

// NumPy's idioms for matrices of rows, and its rules for mixing types.

#include <limits>

#include "frontend/attr_reader.h"
#include "onnx_emit/ops.h"

namespace onnxferry::sklearn {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The type of the estimator's own result.
struct ResultAttrs {
  DType dtype = kFloat64;
  void Read(AttrReader& read) { read.Required("dtype", dtype); }
};

// The type in which NumPy combines an array of floats with any other.
DType Promoted(DType a, DType b);

// The largest float32 that is not above x. A float32 exceeds one exactly when it exceeds the other.
float RoundedDown(double x);

// Floats stay as they are, and anything else becomes float64.
Value AsFloats(Value x);

// A fitted array as a constant of x's type.
Value Like(Value x, const Tensor& array);

// x in the type of its sum or product with `array`.
Value PromotedFor(Value x, const Tensor& array);

// x times the transpose of `coef` [outputs, features], plus `intercept`, which may be left out.
Value Affine(Value x, const Tensor& coef, const Tensor& intercept = {});

// Adds from the first to the last, so that rounding breaks ties as it does in scikit-learn.
Value SumInOrder(const Values& terms);

// A vector becomes a matrix of one column, and a matrix stays as it is.
Value AsMatrix(Value x);

// x[:, column], and x[:, columns].
Value ColumnOf(Value x, int64_t column);
Value ColumnsOf(Value x, const Ints& columns);

// [N, 1]
Value SquaredNorms(Value rows);

// Where the divisor is zero, x stays as it is.
Value DividedUnlessByZero(Value x, Value divisor);

}  // namespace onnxferry::sklearn
