// From a classifier's scores to calibrated probabilities.

#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct CalibratedAttrs {
  int64_t classes = 0;
  Ints positions;  // Of the class that each member speaks for. Any other class has probability 0.
  void Read(AttrReader& read) {
    read.Required("classes", classes).Required("positions", positions);
  }
};

Value Calibrated(std::span<const Value> members, const CalibratedAttrs& attrs) {
  Values columns;
  for (Value member : members) columns.push_back(AsMatrix(Cast(member, kFloat64)));
  Value probabilities;
  if (attrs.classes == 2) {
    probabilities = Concat({1 - columns.front(), columns.front()}, 1);
  } else {
    Values all(attrs.classes, FullLike(columns.front(), 0));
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
  return Expit(-(Cast(score, head.dtype) * attrs.slope + attrs.intercept));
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

constexpr Translator kCalibration[] = {
    {"calibrated", Bind<Calibrated>},
    {"platt_sigmoid", Bind<PlattSigmoid>},
    {"temperature_scaled", Bind<TemperatureScaled>},
};

}  // namespace

std::span<const Translator> CalibrationTranslators() { return kCalibration; }

}  // namespace onnxferry::sklearn
