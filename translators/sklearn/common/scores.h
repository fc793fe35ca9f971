#pragma once

// Most estimators compute a matrix of scores, one column for each class, cluster or target, and
// differ little in what they do with it.

#include "frontend/attr_reader.h"
#include "onnx_emit/ops.h"

namespace onnxferry::sklearn {

enum class Link : uint8_t {
  kIdentity,
  kExp,
  kLogistic,
  kTanh,
  kRelu,
  kCosine,
  kSoftmax,
  kLogSumExp,
  kSecondMinusFirst,
  kNormalized,     // Each row sums to 1.
  kOneVsRest,      // Logistic, and then normalised unless there is one column.
  kModifiedHuber,  // The same, with a ramp from -1 to 1.
};

enum class Decision : uint8_t {
  kNone,
  kBothClasses,  // One column p becomes the two columns 1 - p and p.
  kLargest,      // These four give labels.
  kSmallest,
  kAbove,
  kAtLeast,
};

void ReadLink(AttrReader& read, std::string_view name, Link& link);

// Python knows this class as `Head`.
struct HeadAttrs {
  double offset = 0;  // Subtracted before the link.
  Link link = Link::kIdentity;
  double factor = 1;  // Applied after the link.
  Decision decision = Decision::kNone;
  double threshold = 0;
  Tensor labels;
  bool ravel = false;  // Whether a single column becomes a vector.
  DType dtype = kFloat64;
  void Read(AttrReader& read);
};

// Runtimes give Sigmoid a small absolute error. This has a small relative one, near 0 too.
Value Expit(Value x);
Value Logit(Value probability);

Value Linked(Value scores, Link link);
Value Finish(Value scores, const HeadAttrs& head);

// The label at each position. Positions may be bool.
Value LabelsAt(Value positions, const Tensor& labels);

// Divides each row by its sum. A row of zeros becomes uniform.
Value NormalizedRows(Value weights);

// Keeps the axis.
Value LogSumExp(Value x, int64_t axis);

}  // namespace onnxferry::sklearn
