#include "translators/sklearn/common/scores.h"

#include "onnx_emit/functions.h"

namespace onnxferry::sklearn {
namespace {

Value OneVsRest(Value probabilities) {
  return probabilities.size(1) == 1 ? probabilities : NormalizedRows(probabilities);
}

Value Decided(Value scores, const HeadAttrs& head) {
  switch (head.decision) {
    case Decision::kBothClasses:
      return Concat({1 - scores, scores}, 1);
    case Decision::kLargest:
      return LabelsAt(ArgMax(scores, 1), head.labels);
    case Decision::kSmallest:
      return LabelsAt(ArgMin(scores, 1), head.labels);
    case Decision::kAbove:
      return LabelsAt(scores > head.threshold, head.labels);
    case Decision::kAtLeast:
      return LabelsAt(scores >= head.threshold, head.labels);
    default:
      return scores;
  }
}

}  // namespace

void ReadLink(AttrReader& read, std::string_view name, Link& link) {
  using enum Link;
  read(name, link,
       {{"identity", kIdentity},
        {"exp", kExp},
        {"logistic", kLogistic},
        {"tanh", kTanh},
        {"relu", kRelu},
        {"cosine", kCosine},
        {"softmax", kSoftmax},
        {"log_sum_exp", kLogSumExp},
        {"second_minus_first", kSecondMinusFirst},
        {"normalized", kNormalized},
        {"one_vs_rest", kOneVsRest},
        {"modified_huber", kModifiedHuber}});
}

void HeadAttrs::Read(AttrReader& read) {
  using enum Decision;
  ReadLink(read, "link", link);
  read("decision", decision,
       {{"none", kNone},
        {"both_classes", kBothClasses},
        {"largest", kLargest},
        {"smallest", kSmallest},
        {"above", kAbove},
        {"at_least", kAtLeast}});
  read("offset", offset)("factor", factor)("threshold", threshold)("labels", labels);
  read("ravel", ravel)("dtype", dtype);
}

Value Expit(Value x) { return 1 / (1 + Exp(-x)); }
Value Logit(Value probability) { return Log(probability / (1 - probability)); }

Value Linked(Value scores, Link link) {
  switch (link) {
    case Link::kExp:
      return Exp(scores);
    case Link::kLogistic:
      return Sigmoid(scores);
    case Link::kTanh:
      return Tanh(scores);
    case Link::kRelu:
      return Relu(scores);
    case Link::kCosine:
      return Cos(scores);
    case Link::kSoftmax:
      return Softmax(scores, 1);
    case Link::kLogSumExp:
      return LogSumExp(scores, 1);
    case Link::kSecondMinusFirst:
      return Narrow(scores, 1, 1, 1) - Narrow(scores, 1, 0, 1);
    case Link::kNormalized:
      return scores / ReduceSum(scores, {1}, true);
    case Link::kOneVsRest:
      return OneVsRest(Expit(scores));
    case Link::kModifiedHuber:
      return OneVsRest((Clip(scores, -1, 1) + 1) / 2);
    default:
      return scores;
  }
}

Value Finish(Value scores, const HeadAttrs& head) {
  scores = Linked(head.offset == 0 ? scores : scores - head.offset, head.link);
  const Value result = Decided(head.factor == 1 ? scores : scores * head.factor, head);
  return Cast(head.ravel && result.rank() == 2 ? Squeeze(result, {1}) : result, head.dtype);
}

Value LabelsAt(Value positions, const Tensor& labels) {
  const bool are_positions =
      IsInteger(labels.dtype()) && labels.ToVector<int64_t>() == AxisRange(0, labels.count());
  if (are_positions) return Cast(positions, labels.dtype());
  return Gather(positions.builder().Constant(labels), Cast(positions, kInt64));
}

Value NormalizedRows(Value weights) {
  const Value total = ReduceSum(weights, {1}, true);
  return Where(total == 0, 1.0 / weights.size(1).number(), weights / total);
}

Value LogSumExp(Value x, int64_t axis) {
  // A row of -infinity must not be shifted by itself.
  const Value peak = Maximum(ReduceMax(x, {axis}, true), Lowest(x.dtype()));
  return Log(ReduceSum(Exp(x - peak), {axis}, true)) + peak;
}

}  // namespace onnxferry::sklearn
