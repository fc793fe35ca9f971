// Estimators whose scores are linear in their input, or a chain of such layers.

#include <cmath>
#include <numbers>

#include "onnx_emit/functions.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct LinearAttrs {
  std::optional<double> binarize;  // These four apply to the input, in this order, if given.
  Tensor center;
  Tensor scale;
  std::optional<double> log_shift;
  Tensor coef;
  Tensor intercept;
  void Read(AttrReader& read) {
    read("binarize", binarize)("center", center)("scale", scale)("log_shift", log_shift);
    read.Required("coef", coef)("intercept", intercept);
  }
};

Value LinearModel(Value x, const LinearAttrs& attrs, const HeadAttrs& head) {
  if (attrs.binarize) x = Cast(AsFloats(x) > *attrs.binarize, x.dtype());
  if (attrs.center.defined()) {
    x = PromotedFor(x, attrs.center);
    x = x - Like(x, attrs.center);
  }
  if (attrs.scale.defined()) x = x / Like(x, attrs.scale);
  if (attrs.log_shift) x = Log(AsFloats(x) + *attrs.log_shift);
  return Finish(Affine(x, attrs.coef, attrs.intercept), head);
}

struct PerceptronAttrs {
  Link activation = Link::kRelu;
  Tensors coefs;  // [inputs, outputs]
  Tensors intercepts;
  void Read(AttrReader& read) {
    ReadLink(read, "activation", activation);
    read.Numbered("coef", coefs).Numbered("intercept", intercepts);
  }
};

Value Perceptron(Value x, const PerceptronAttrs& attrs, const HeadAttrs& head) {
  for (size_t layer = 0; layer < attrs.coefs.size(); ++layer) {
    x = PromotedFor(layer == 0 ? x : Linked(x, attrs.activation), attrs.coefs[layer]);
    RequireEqual(x.size(1), attrs.coefs[layer].size(0), "the number of features");
    x = Emit("Gemm", {x, Like(x, attrs.coefs[layer]), Like(x, attrs.intercepts.at(layer))});
  }
  return Finish(x, head);
}

// Naive Bayes on categories: each feature picks a row of its own table, and the rows add up.
struct TableAttrs {
  Tensor rows;    // The tables, one after another.
  Tensor counts;  // Their lengths.
  Tensor intercept;
  void Read(AttrReader& read) { read("rows", rows)("counts", counts)("intercept", intercept); }
};

Value SumOfTables(Value x, const TableAttrs& attrs, const HeadAttrs& head) {
  const Value category = Cast(x, kInt64);
  const Value counts = Like(category, attrs.counts);
  // A category that scikit-learn rejects fails at run time too, and does not read another table.
  const Value known = (category >= 0) & (category < counts);
  const Value row = Where(known, category + CumSum(counts, 0, true), attrs.rows.size(0));
  const Value sums = ReduceSum(Gather(x.builder().Constant(attrs.rows), row), {1});
  return Finish(sums + Like(sums, attrs.intercept), head);
}

struct Chi2MapAttrs {
  int64_t steps = 2;
  double interval = 0.5;
  void Read(AttrReader& read) { read("steps", steps)("interval", interval); }
};

Value AdditiveChi2Map(Value x, const Chi2MapAttrs& attrs) {
  if (!IsFloat(x.dtype())) Refuse("scikit-learn truncates these features; give it floats");
  const Value phase = Log(Where(x == 0, 1, x)) * attrs.interval;
  Values features = {Sqrt(x * attrs.interval)};
  for (int64_t j = 1; j < attrs.steps; ++j) {
    const Value factor =
        Sqrt(x * (2 * attrs.interval / std::cosh(std::numbers::pi * j * attrs.interval)));
    features.insert(features.end(), {factor * Cos(phase * j), factor * Sin(phase * j)});
  }
  return Concat(features, 1);
}

// The circular convolution of one count sketch for each degree, by way of their spectra.
struct SketchAttrs {
  Tensor buckets;  // [degree, features], with a last feature that is constant if coef0 is not 0.
  Tensor signs;
  int64_t components = 0;
  double gamma = 1;
  double coef0 = 0;
  void Read(AttrReader& read) {
    read("buckets", buckets)("signs", signs)("components", components)("gamma", gamma)("coef0",
                                                                                       coef0);
  }
};

Value CountSketch(Value input, const SketchAttrs& attrs) {
  Builder& builder = input.builder();
  Value x = Cast(input, kFloat64) * std::sqrt(attrs.gamma);
  if (attrs.coef0 != 0) x = Pad(x, {0, 0}, {0, 1}, std::sqrt(attrs.coef0));
  const Value frequencies = Iota(builder, attrs.components);
  auto angles = [&](Value places) {
    const Value turns = Mod(Unsqueeze(places, {1}) * frequencies, attrs.components);
    return Cast(turns, kFloat64) * (2 * std::numbers::pi / attrs.components);
  };
  Value real, imaginary;
  for (int64_t degree = 0; degree < attrs.buckets.size(0); ++degree) {
    const Value row = builder.Scalar(degree);
    const Value angle = angles(Gather(Like(frequencies, attrs.buckets), row));
    const Value signed_x = x * Gather(Like(x, attrs.signs), row);
    const Value a = MatMul(signed_x, Cos(angle));
    const Value b = MatMul(signed_x, Sin(angle));
    std::tie(real, imaginary) = degree == 0
                                    ? std::pair(a, b)
                                    : std::pair(real * a - imaginary * b, real * b + imaginary * a);
  }
  const Value angle = angles(frequencies);
  return (MatMul(real, Cos(angle)) + MatMul(imaginary, Sin(angle))) / attrs.components;
}

constexpr Translator kLinear[] = {
    {"linear", Bind<LinearModel>},        {"perceptron", Bind<Perceptron>},
    {"sum_of_tables", Bind<SumOfTables>}, {"additive_chi2_map", Bind<AdditiveChi2Map>},
    {"count_sketch", Bind<CountSketch>},
};

}  // namespace

std::span<const Translator> LinearTranslators() { return kLinear; }

}  // namespace onnxferry::sklearn
