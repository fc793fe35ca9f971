// Trees, forests and gradient boosting: sums of the values in the leaves that a row reaches.

#include "translators/sklearn/common/leaves.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

Value Trees(Value x, const ForestAttrs& trees, const LeafAttrs& leaves, const HeadAttrs& head) {
  return Finish(SumOfLeaves(x, trees, leaves), head);
}

// A classifier with several outputs gives each as many columns as the one with the most classes.
struct OutputsAttrs {
  Tensors classes;
  void Read(AttrReader& read) { read.Numbered("classes", classes); }
};

Values ProbabilitiesByOutput(Value x, const ForestAttrs& trees, const LeafAttrs& leaves,
                             const OutputsAttrs& attrs) {
  const Value all = SumOfLeaves(x, trees, leaves);
  const int64_t outputs = std::ssize(attrs.classes);
  Values probabilities;
  for (int64_t i = 0; i < outputs; ++i) {
    probabilities.push_back(
        Narrow(all, 1, all.size(1).number() / outputs * i, attrs.classes[i].count()));
  }
  return probabilities;
}

Value LabelsByOutput(Value x, const ForestAttrs& trees, const LeafAttrs& leaves,
                     const OutputsAttrs& attrs) {
  Values labels;
  for (const Value probabilities : ProbabilitiesByOutput(x, trees, leaves, attrs)) {
    labels.push_back(LabelsAt(ArgMax(probabilities, 1, true), attrs.classes[labels.size()]));
  }
  return Concat(labels, 1);
}

// How the predictions of the estimator that boosting starts from become scores.
enum class Start : uint8_t { kIdentity, kLogit, kHalfLogit, kMultinomialLogit };

struct StartAttrs {
  Start start = Start::kIdentity;
  double least_probability = 0;
  void Read(AttrReader& read) {
    using enum Start;
    read("start", start,
         {{"IdentityLink", kIdentity},
          {"LogitLink", kLogit},
          {"HalfLogitLink", kHalfLogit},
          {"MultinomialLogit", kMultinomialLogit}});
    read("least_probability", least_probability);
  }
};

Value StartingScores(Value predictions, const StartAttrs& attrs) {
  const Start start = attrs.start;
  predictions = Cast(predictions, kFloat64);
  if (start == Start::kIdentity) return Reshape(predictions, {predictions.size(0), 1});
  const Value p = Clip(predictions, attrs.least_probability, 1 - attrs.least_probability);
  if (start == Start::kMultinomialLogit) return Log(p) - ReduceMean(Log(p), {1}, true);
  const Value logit = Logit(Narrow(p, 1, 1, 1));
  return start == Start::kLogit ? logit : logit / 2;
}

Value TreesFromStart(Value x, Value predictions, const ForestAttrs& trees, const LeafAttrs& leaves,
                     const StartAttrs& attrs, const HeadAttrs& head) {
  return Finish(SumOfLeaves(x, trees, leaves, StartingScores(predictions, attrs)), head);
}

Value Isolation(Value x, const ForestAttrs& trees, const LeafAttrs& leaves, const HeadAttrs& head) {
  // A forest that was fitted on one row has no depth to compare with.
  const Value depth = SumOfLeaves(x, trees, leaves);
  return Finish(-Pow(2, -(leaves.divisor == 0 ? FullLike(depth, 1) : depth)), head);
}

// One column for each leaf of the forest.
Value LeafIndicators(Value x, const ForestAttrs& trees) {
  const Forest forest(x, trees);
  int32_t leaves = 0;
  const Value columns = LeafNumbers(
      forest, forest.trees(), [&](const Tree& /*tree*/, int32_t /*leaf*/) { return leaves++; });
  Builder& builder = x.builder();
  return ScatterElements(Full(builder, kFloat64, {x.size(0), leaves}, 0), columns,
                         Full(builder, kFloat64, columns.shape(), 1), 1);
}

constexpr Translator kTrees[] = {
    {"trees", Bind<Trees>},
    {"tree_probabilities_by_output", Bind<ProbabilitiesByOutput>},
    {"tree_labels_by_output", Bind<LabelsByOutput>},
    {"trees_from_start", Bind<TreesFromStart>},
    {"isolation", Bind<Isolation>},
    {"leaf_indicators", Bind<LeafIndicators>},
};

}  // namespace

std::span<const Translator> TreesTranslators() { return kTrees; }

}  // namespace onnxferry::sklearn
