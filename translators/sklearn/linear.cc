// Estimators whose scores are linear in their input, or a chain of such layers.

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
  if (attrs.binarize) x = Cast(Cast(x, kFloat64) > *attrs.binarize, x.dtype());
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

constexpr Translator kLinear[] = {
    {"linear", Bind<LinearModel>},
    {"perceptron", Bind<Perceptron>},
    {"sum_of_tables", Bind<SumOfTables>},
};

}  // namespace

std::span<const Translator> LinearTranslators() { return kLinear; }

}  // namespace onnxferry::sklearn
