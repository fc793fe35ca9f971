// Bagging, AdaBoost and voting: what becomes of the results of many members.

#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/leaves.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct ProbabilityAttrs {
  // For each member, the column that it has for each class. One past the last stands for none.
  Tensors places;
  void Read(AttrReader& read) { read.Numbered("places", places); }
};

Value MeanProbabilities(std::span<const Value> members, const ProbabilityAttrs& attrs,
                        const HeadAttrs& head) {
  Values terms;
  for (const Value member : members) {
    const Ints places = attrs.places.at(terms.size()).ToVector<int64_t>();
    const Value known = Cast(member, kFloat64);
    const bool knows_all = known.size(1) == std::ssize(places);
    terms.push_back(knows_all ? known : ColumnsOf(Pad(known, {0, 0}, {0, 1}), places));
  }
  return Finish(SumInOrder(terms) / std::ssize(terms), head);
}

struct BallotAttrs {
  Tensor classes;
  Tensor chosen;  // What each member adds to the class that it predicts,
  Tensor others;  // and to each of the others.
  double divisor = 1;
  void Read(AttrReader& read) {
    read.Required("classes", classes).Required("chosen", chosen).Required("others", others);
    read("divisor", divisor);
  }
};

Value Ballot(std::span<const Value> predictions, const BallotAttrs& attrs, const HeadAttrs& head) {
  Builder& builder = predictions[0].builder();
  const std::vector<double> chosen = attrs.chosen.ToVector<double>();
  const std::vector<double> others = attrs.others.ToVector<double>();
  Values terms;
  for (size_t i = 0; i < predictions.size(); ++i) {
    const Value is_chosen = AsMatrix(predictions[i]) == Like(predictions[i], attrs.classes);
    terms.push_back(Where(is_chosen, builder.Scalar(kFloat64, chosen.at(i)), others.at(i)));
  }
  return Finish(SumInOrder(terms) / attrs.divisor, head);
}

struct MedianAttrs {
  Tensor weights;
  void Read(AttrReader& read) { read.Required("weights", weights); }
};

// The least prediction of each row at which the weights reach half of their sum.
Value WeightedMedian(Value predictions, const MedianAttrs& attrs, const HeadAttrs& head) {
  const int64_t members = attrs.weights.count();
  const Ranked sorted = TopK(predictions, members, 1, /*largest=*/false);
  const Value weights = Gather(predictions.builder().Constant(attrs.weights), sorted.indices);
  const Value reached = CumSum(weights, 1);
  const Value is_past_half = reached >= 0.5 * Narrow(reached, 1, members - 1, 1);
  return Finish(GatherElements(sorted.values, ArgMax(Cast(is_past_half, kInt32), 1, true), 1),
                head);
}

Value MedianOfMembers(std::span<const Value> members, const MedianAttrs& attrs,
                      const HeadAttrs& head) {
  Values columns;
  for (const Value member : members) columns.push_back(Cast(member, head.dtype));
  return WeightedMedian(Stack(columns, 1), attrs, head);
}

// Each tree has a turn, and so a column, of its own.
Value MedianOfTrees(Value x, const ForestAttrs& trees, const LeafAttrs& leaves,
                    const MedianAttrs& attrs, const HeadAttrs& head) {
  return WeightedMedian(SumOfLeaves(x, trees, leaves), attrs, head);
}

constexpr Translator kCommittees[] = {
    {"mean_probabilities", Bind<MeanProbabilities>},
    {"ballot", Bind<Ballot>},
    {"median_of_members", Bind<MedianOfMembers>},
    {"median_of_trees", Bind<MedianOfTrees>},
};

}  // namespace

std::span<const Translator> CommitteesTranslators() { return kCommittees; }

}  // namespace onnxferry::sklearn
