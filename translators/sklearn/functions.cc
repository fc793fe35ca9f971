// NumPy's functions of each element, under NumPy's names.

#include "onnx_emit/functions.h"

#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/scores.h"
#include "translators/sklearn/common/search.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

using Function = Value (*)(Value);

Value Identity(Value x) { return x; }
Value Negative(Value x) { return -x; }
Value Square(Value x) { return x * x; }
Value Exp2(Value x) { return Pow(2, x); }
Value Exp10(Value x) { return Pow(10, x); }

template <Function kRound>
Value Rounded(Value x) {
  return IsFloat(x.dtype()) ? kRound(x) : x;
}

Value FloatReciprocal(Value x) {
  if (!IsFloat(x.dtype())) Refuse("numpy.reciprocal truncates on integers; give it floats");
  return Reciprocal(x);
}

struct FunctionAttrs {
  Function function = Identity;
  void Read(AttrReader& read) {
    read("function", function,
         {{"identity", Identity},
          {"negative", Negative},
          {"absolute", Abs},
          {"fabs", Abs},
          {"sign", Sign},
          {"square", Square},
          {"sqrt", Sqrt},
          {"cbrt", Cbrt},
          {"reciprocal", FloatReciprocal},
          {"floor", Rounded<Floor>},
          {"ceil", Rounded<Ceil>},
          {"trunc", Rounded<Trunc>},
          {"rint", Rounded<Round>},
          {"exp", Exp},
          {"expm1", Expm1},
          {"exp2", Exp2},
          {"exp10", Exp10},
          {"log", Log},
          {"log1p", Log1p},
          {"log2", Log2},
          {"log10", Log10},
          {"sin", Sin},
          {"cos", Cos},
          {"tan", Tan},
          {"arcsin", Asin},
          {"arccos", Acos},
          {"arctan", Atan},
          {"sinh", Sinh},
          {"cosh", Cosh},
          {"tanh", Tanh},
          {"arcsinh", Asinh},
          {"arccosh", Acosh},
          {"arctanh", Atanh},
          {"erf", Erf},
          {"expit", Expit},
          {"logit", Logit}});
  }
};

// NumPy converts the operand to the type of the result first.
Value Apply(Value x, const FunctionAttrs& attrs, const ResultAttrs& result) {
  return attrs.function(Cast(x, result.dtype));
}

struct FactorAttrs {
  Tensor factor;
  void Read(AttrReader& read) { read.Required("factor", factor); }
};

Value Multiply(Value input, const FactorAttrs& attrs, const ResultAttrs& result) {
  const Value x = Cast(input, result.dtype);
  return x * Like(x, attrs.factor);
}

struct BoundAttrs {
  Tensor low;
  Tensor high;
  void Read(AttrReader& read) { read("low", low)("high", high); }
};

Value ClipTo(Value input, const BoundAttrs& attrs, const ResultAttrs& result) {
  Value x = Cast(input, result.dtype);
  if (attrs.low.defined()) x = Maximum(x, Like(x, attrs.low));
  return attrs.high.defined() ? Minimum(x, Like(x, attrs.high)) : x;
}

struct StandInAttrs {
  Tensor numbers;  // For NaN, infinity and minus infinity.
  void Read(AttrReader& read) { read.Required("numbers", numbers); }
};

Value NanToNum(Value x, const StandInAttrs& attrs, const ResultAttrs& result) {
  if (!IsFloat(result.dtype)) return x;
  const std::vector<double> numbers = attrs.numbers.ToVector<double>();
  const Value finite = Where(x > 0, FullLike(x, numbers.at(1)), numbers.at(2));
  return Where(IsNaN(x), numbers.at(0), Where(IsInf(x), finite, x));
}

// Each is [columns, windows], ascending, and padded with NaN.
struct WindowAttrs {
  Tensor starts, points, ends;
  void Read(AttrReader& read) {
    read.Required("starts", starts).Required("points", points).Required("ends", ends);
  }
};

// A number inside a window becomes that window's point.
Value Snap(Value x, const WindowAttrs& attrs) {
  const Value started = CountAtMost(x, Like(x, attrs.starts));
  const Value window = Maximum(started - 1, 0);
  const Value inside = (started > 0) & (x <= LookUp(Like(x, attrs.ends), window));
  return Where(inside, LookUp(Like(x, attrs.points), window), x);
}

constexpr Translator kFunctions[] = {
    {"function", Bind<Apply>}, {"multiply", Bind<Multiply>},   {"snap", Bind<Snap>},
    {"clip", Bind<ClipTo>},    {"nan_to_num", Bind<NanToNum>},
};

}  // namespace

std::span<const Translator> FunctionsTranslators() { return kFunctions; }

}  // namespace onnxferry::sklearn
