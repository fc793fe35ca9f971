// Estimators that combine the results of other estimators. Sums run in scikit-learn's order, so
// that classes tie where they tie there.

#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/class_pairs.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

Value Labels(Value positions, const HeadAttrs& head) {
  return Cast(LabelsAt(positions, head.labels), head.dtype);
}

struct MeanAttrs {
  std::vector<double> weights;  // None means that each is 1.
  double total_weight = 1;
  void Read(AttrReader& read) { read("weights", weights).Required("total_weight", total_weight); }
};

Value Mean(std::span<const Value> members, const MeanAttrs& attrs, const HeadAttrs& head) {
  Values terms;
  for (const Value member : members) {
    const Value term = Cast(member, head.dtype);
    terms.push_back(attrs.weights.empty() ? term : term * attrs.weights.at(terms.size()));
  }
  return SumInOrder(terms) / attrs.total_weight;
}

Value Shares(Value weights, const HeadAttrs& head) {
  return Finish(DividedUnlessByZero(weights, ReduceSum(weights, {1}, true)), head);
}

struct ClassCountAttrs {
  int64_t classes = 0;
  void Read(AttrReader& read) { read.Required("classes", classes); }
};

// Both have a column for each pair of classes. `winners` is 1 where the second of the pair wins.
Value OneVsOne(Value winners, Value confidences, const ClassCountAttrs& attrs,
               const HeadAttrs& head) {
  const Value scores = VotesWithConfidence(winners == 0, -confidences, ClassPairs(attrs.classes));
  return Finish(attrs.classes == 2 ? Narrow(scores, 1, 1, 1) : scores, head);
}

struct RowAttrs {
  Tensors rows;  // For each output, what every row gets.
  void Read(AttrReader& read) { read.Numbered("row", rows); }
};

Values Repeated(std::span<const Value> inputs, const RowAttrs& attrs) {
  const Value x = inputs.front();
  Values results;
  for (const Tensor& row : attrs.rows) {
    const Value zeros = Full(x.builder(), kInt64, {x.size(0)}, 0);
    results.push_back(Gather(x.builder().Constant(row), zeros));
  }
  return results;
}

constexpr Translator kMembers[] = {
    {"decide", Bind<Finish>}, {"labels", Bind<Labels>},       {"mean", Bind<Mean>},
    {"shares", Bind<Shares>}, {"one_vs_one", Bind<OneVsOne>}, {"repeated", Bind<Repeated>},
};

}  // namespace

std::span<const Translator> MembersTranslators() { return kMembers; }

}  // namespace onnxferry::sklearn
