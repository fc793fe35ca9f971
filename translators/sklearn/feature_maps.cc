// Fixed maps from features to other features.

#include <cmath>
#include <numbers>

#include "onnx_emit/functions.h"
#include "translators/sklearn/common/arrays.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

struct PoolAttrs {
  std::vector<Ints> groups;
  std::string pool;  // "max", "min" or "median".
  void Read(AttrReader& read) { read("groups", groups)("pool", pool); }
};

Value Pooled(Value x, const std::string& pool) {
  if (pool == "max") return ReduceMax(x, {1}, true);
  if (pool == "min") return ReduceMin(x, {1}, true);
  const int64_t count = x.size(1).number();
  const Value upper_half = TopK(AsFloats(x), count / 2 + 1, 1).values;
  return ReduceMean(Slice(upper_half, {{.axis = 1, .begin = (count - 1) / 2}}), {1}, true);
}

Value PoolColumns(Value x, const PoolAttrs& attrs) {
  Values columns;
  for (const Ints& group : attrs.groups) columns.push_back(Pooled(ColumnsOf(x, group), attrs.pool));
  return Concat(columns, 1);
}

// Every window of a batch of images, which may have channels last.
struct PatchAttrs {
  int64_t height = 1;
  int64_t width = 1;
  void Read(AttrReader& read) { read("height", height)("width", width); }
};

Value Patches(Value images, const PatchAttrs& attrs) {
  auto windows = [&](int64_t axis, int64_t length) {
    Builder& builder = images.builder();
    return Unsqueeze(Iota(builder, images.size(axis) - length + 1), {1}) + Iota(builder, length);
  };
  const Value cut = Gather(Gather(images, windows(2, attrs.width), 2), windows(1, attrs.height), 1);
  Sizes shape = {-1, attrs.height, attrs.width};
  if (const Size channels = Product(images.sizes(3)); channels != 1) shape.push_back(channels);
  return Cast(Reshape(MoveAxis(cut, 3, 2), shape), kFloat64);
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
    read("buckets", buckets)("signs", signs)("components", components);
    read("gamma", gamma)("coef0", coef0);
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

constexpr Translator kFeatureMaps[] = {
    {"pool_columns", Bind<PoolColumns>},
    {"patches", Bind<Patches>},
    {"additive_chi2_map", Bind<AdditiveChi2Map>},
    {"count_sketch", Bind<CountSketch>},
};

}  // namespace

std::span<const Translator> FeatureMapsTranslators() { return kFeatureMaps; }

}  // namespace onnxferry::sklearn
