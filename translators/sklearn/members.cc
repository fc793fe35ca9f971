// Estimators that combine the results of other estimators. Sums run in scikit-learn's order, so
// that classes tie where they tie there.

#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/class_pairs.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

using Members = std::span<const Value>;

Value Decide(Value scores, const HeadAttrs& head) { return Finish(scores, head); }

Value Labels(Value positions, const HeadAttrs& head) {
  return Cast(LabelsAt(positions, head.labels), head.dtype);
}

struct WeightAttrs {
  std::vector<double> weights;  // None means that each is 1.
  void Read(AttrReader& read) { read("weights", weights); }
};

Value WeightedSum(Members members, const WeightAttrs& attrs, DType dtype) {
  Value sum;
  for (size_t i = 0; i < members.size(); ++i) {
    Value term = Cast(members[i], dtype);
    if (!attrs.weights.empty()) term = term * attrs.weights.at(i);
    sum = i == 0 ? term : sum + term;
  }
  return sum;
}

struct MeanAttrs {
  double total_weight = 1;
  void Read(AttrReader& read) { read.Required("total_weight", total_weight); }
};

Value Mean(Members members, const WeightAttrs& weights, const MeanAttrs& attrs,
           const HeadAttrs& head) {
  return WeightedSum(members, weights, head.dtype) / attrs.total_weight;
}

// Each member gives the position of a class.
Value Vote(Members members, const WeightAttrs& weights, const HeadAttrs& head) {
  const Value classes = Iota(members.front().builder(), head.labels.count());
  Values ballots;
  for (Value member : members) ballots.push_back(AsMatrix(Cast(member, kInt64)) == classes);
  return Finish(WeightedSum(ballots, weights, kFloat64), head);
}

// A row of zeros stays so.
Value Shares(Value weights, const HeadAttrs& head) {
  const Value total = ReduceSum(weights, {1}, true);
  return Finish(weights / Where(total == 0, 1, total), head);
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

struct CalibratedAttrs {
  Ints positions;  // Of the class that each member speaks for. Any other class has probability 0.
  void Read(AttrReader& read) { read.Required("positions", positions); }
};

Value Calibrated(Members members, const CalibratedAttrs& attrs, const ClassCountAttrs& count) {
  Values columns;
  for (Value member : members) columns.push_back(AsMatrix(Cast(member, kFloat64)));
  Value probabilities;
  if (count.classes == 2) {
    probabilities = Concat({1 - columns.front(), columns.front()}, 1);
  } else {
    Values all(count.classes, FullLike(columns.front(), 0));
    for (size_t i = 0; i < columns.size(); ++i) all.at(attrs.positions.at(i)) = columns[i];
    probabilities = NormalizedRows(Concat(all, 1));
  }
  return Minimum(probabilities, 1);
}

struct SigmoidAttrs {
  double slope = 1;
  double intercept = 0;
  void Read(AttrReader& read) { read("slope", slope)("intercept", intercept); }
};

Value PlattSigmoid(Value score, const SigmoidAttrs& attrs, const HeadAttrs& head) {
  return 1 / (1 + Exp(Cast(score, head.dtype) * attrs.slope + attrs.intercept));
}

struct TemperatureAttrs {
  bool probabilities = false;  // Otherwise the scores are decision values.
  double beta = 1;
  void Read(AttrReader& read) { read("probabilities", probabilities)("beta", beta); }
};

Value TemperatureScaled(Value scores, const TemperatureAttrs& attrs, const HeadAttrs& head) {
  constexpr double kLeastProbability = 1e-12;
  Value x = AsMatrix(AsFloats(scores));
  if (x.size(1) == 1) x = Concat({attrs.probabilities ? 1 - x : -x, x}, 1);
  if (attrs.probabilities) x = Log(x + kLeastProbability);
  return Softmax(Cast(x, head.dtype) * attrs.beta, 1);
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
    {"decide", Bind<Decide>},
    {"labels", Bind<Labels>},
    {"mean", Bind<Mean>},
    {"vote", Bind<Vote>},
    {"shares", Bind<Shares>},
    {"one_vs_one", Bind<OneVsOne>},
    {"calibrated", Bind<Calibrated>},
    {"platt_sigmoid", Bind<PlattSigmoid>},
    {"temperature_scaled", Bind<TemperatureScaled>},
    {"repeated", Bind<Repeated>},
};

}  // namespace

std::span<const Translator> MembersTranslators() { return kMembers; }

}  // namespace onnxferry::sklearn
