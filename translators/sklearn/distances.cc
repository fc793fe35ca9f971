// Estimators that score a row by how far it is from fitted points.

#include <cmath>
#include <numbers>

#include "onnx_emit/functions.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/sklearn/common/pairwise.h"
#include "translators/sklearn/common/scores.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct PointsAttrs {
  Tensor points;
  void Read(AttrReader& read) { read.Required("points", points); }

  // scikit-learn compares rows in float32 only if both sides are float32.
  Value Beside(Value x) const { return PromotedFor(AsFloats(x), points); }
};

Value DistancesToPoints(Value x, const PointsAttrs& fitted, const MetricAttrs& attrs,
                        const HeadAttrs& head) {
  x = fitted.Beside(x);
  return Finish(Distances(x, Like(x, fitted.points), attrs), head);
}

// A binary tree of centres, descended by taking the nearer child. Points 2i and 2i + 1 are
// siblings.
struct BisectionAttrs {
  Tensor paths;  // [leaves, pairs]: 1 where the leaf lies under the second of a pair, -1 the first.
  void Read(AttrReader& read) { read.Required("paths", paths); }
};

Value Bisection(Value x, const PointsAttrs& fitted, const BisectionAttrs& attrs,
                const HeadAttrs& head) {
  x = Cast(x, kFloat64);
  const Value distances = SquaredDistances(x, Like(x, fitted.points));
  const Value second_is_nearer = Slice(distances, {{.axis = 1, .begin = 1, .step = 2}}) <
                                 Slice(distances, {{.axis = 1, .step = 2}});
  const Value turns = Cast(second_is_nearer, kFloat64) * 2 - 1;
  // The leaf that is reached is the one on whose path no turn is wrong.
  return Finish(Affine(turns, attrs.paths) - ReduceSum(Abs(Like(x, attrs.paths)), {1}), head);
}

// offset - |(x - point) * whitener|^2 / 2, for each point.
struct GaussianAttrs {
  Tensor whiteners;  // [points, features] to scale, or [points, features, rank] to multiply by.
  Tensor offsets;
  void Read(AttrReader& read) {
    read.Required("whiteners", whiteners).Required("offsets", offsets);
  }
};

Value Gaussians(Value x, const PointsAttrs& fitted, const GaussianAttrs& attrs,
                const HeadAttrs& head) {
  x = Cast(x, kFloat64);
  const Value whiteners = Like(x, attrs.whiteners);
  const Value differences = x - Unsqueeze(Like(x, fitted.points), {1});
  const Value white = whiteners.rank() == 3 ? MatMul(differences, whiteners)
                                            : differences * Unsqueeze(whiteners, {1});
  const Value squares = Transpose(ReduceSum(white * white, {2}), {1, 0});
  return Finish(Like(x, attrs.offsets) - squares * 0.5, head);
}

struct ExpansionAttrs {
  Tensor coef;  // [outputs, points]
  void Read(AttrReader& read) { read.Required("coef", coef); }
};

Value KernelExpansion(Value x, const PointsAttrs& fitted, const KernelAttrs& kernel,
                      const CenteringAttrs& centering, const ExpansionAttrs& attrs,
                      const HeadAttrs& head) {
  x = fitted.Beside(x);
  return Finish(
      Affine(CenterKernel(Kernel(x, Like(x, fitted.points), kernel), centering), attrs.coef), head);
}

struct DensityAttrs {
  std::string window = "gaussian";
  double bandwidth = 1;
  Tensor log_weights;  // One for each point, with the normalising constant.
  void Read(AttrReader& read) {
    read("window", window)("bandwidth", bandwidth)("log_weights", log_weights);
  }
};

Value LogWindow(Value distance, const std::string& window) {
  if (window == "gaussian") return distance * distance * -0.5;
  if (window == "exponential") return -distance;
  const Value inside = window == "epanechnikov" ? 1 - distance * distance
                       : window == "linear"     ? 1 - distance
                       : window == "cosine"     ? Cos(distance * (std::numbers::pi / 2))
                                                : FullLike(distance, 1);
  return Log(Where(distance < 1, inside, 0));
}

Value KernelDensity(Value x, const PointsAttrs& fitted, const MetricAttrs& metric,
                    const DensityAttrs& attrs) {
  x = Cast(x, kFloat64);
  const Value log_weights = Like(x, attrs.log_weights);
  const Values sums = ReduceDistances(x, Like(x, fitted.points), metric, [&](Value distances) {
    return Values{LogSumExp(LogWindow(distances / attrs.bandwidth, attrs.window) + log_weights, 1)};
  });
  return Squeeze(sums[0], {1});
}

constexpr Translator kDistances[] = {
    {"distances", Bind<DistancesToPoints>},
    {"bisection", Bind<Bisection>},
    {"gaussians", Bind<Gaussians>},
    {"center_kernel", Bind<CenterKernel>},
    {"kernel_expansion", Bind<KernelExpansion>},
    {"kernel_density", Bind<KernelDensity>},
};

}  // namespace

std::span<const Translator> DistancesTranslators() { return kDistances; }

}  // namespace onnxferry::sklearn
