#include "runtime_check/check/compare.h"

#include <cmath>
#include <limits>

#include "runtime_check/check/samples.h"
#include "tests/cpp/support/matchers.h"

namespace onnxferry::check {
namespace {

using enum Agreement;
using testing::HasSubstr;

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

bool Agree(const Floats& source, const Floats& file, Agreement agreement) {
  return Compare(Tensor::Vector(source), Tensor::Vector(file), {agreement}).passed();
}

Tensor Random(int round, uint64_t seed) { return Draw({.shape = {4000}}, round, seed); }

Tensor Quantized(const Tensor& x, float scale) {
  Floats steps = x.ToVector<float>();
  for (float& step : steps) step = std::round(step * scale);
  return Tensor::Vector(steps).As(kInt8);
}

TEST(Compare, ExactKnowsOneZeroAndOneNan) {
  EXPECT_TRUE(Agree({0.0F, kNan, kInf}, {-0.0F, -kNan, kInf}, kExact));
  EXPECT_FALSE(Agree({1}, {std::nextafter(1.0F, 2.0F)}, kExact));
  EXPECT_FALSE(Agree({0}, {1e-44F}, kExact));
}

TEST(Compare, NoToleranceCoversWhatIsNotFinite) {
  for (Agreement agreement : {kExact, kRounded, kSummed, kQuantized}) {
    EXPECT_FALSE(Agree({1, kInf}, {1, -kInf}, agreement));
    EXPECT_FALSE(Agree({1, kInf}, {1, 5}, agreement));
    EXPECT_FALSE(Agree({1, 5}, {1, kNan}, agreement));
    EXPECT_FALSE(Agree({1, kNan}, {1, 5}, agreement));
  }
}

TEST(Compare, SumsMayDifferMoreThanSingleRoundings) {
  EXPECT_TRUE(Agree({1, 2, 0}, {1.0000002F, 2, 1e-7F}, kRounded));
  EXPECT_FALSE(Agree({1, 2, 0}, {1, 2, 5e-5F}, kRounded));
  EXPECT_TRUE(Agree({1, 2, 0}, {1, 2, 5e-5F}, kSummed));
  EXPECT_FALSE(Agree({1, 2, 0}, {1.001F, 2, 0}, kSummed));
}

TEST(Compare, NeitherOutliersNorSmallScalesHideAnError) {
  EXPECT_FALSE(Agree({1, 2, 3, 1e30F, -1e30F}, {1, 2, 3.1F, 1e30F, -1e30F}, kSummed));
  EXPECT_FALSE(Agree({1e-12F, 2e-12F}, {1e-12F, 3e-12F}, kSummed));
}

TEST(Compare, TakesTheNarrowestFloatOnTheWay) {
  const Tensor source = Tensor::Vector<float>({1, 2});
  const Tensor file = Tensor::Vector<float>({1.001F, 2});
  EXPECT_TRUE(Compare(source, file, {kRounded, kFloat16}).passed());
  EXPECT_FALSE(Compare(source, file, {kRounded, kFloat32}).passed());
}

TEST(Compare, SaysWhereTheWorstElementIs) {
  const Tensor source = Tensor::Full(kFloat32, {3, 1000}, 1);
  Tensor file = source.Clone();
  file.mutable_values<float>()[5] = 1.5;
  file.mutable_values<float>()[2999] = 3;
  EXPECT_EQ(Compare(source, file, {kSummed}).detail,
            "at [2,999] the source has 1 and the file has 3");
}

TEST(Compare, TypesShapesAndLargeIntegersAreExact) {
  const Tensor big = Tensor::Vector<int64_t>({int64_t{1} << 60});
  EXPECT_FALSE(Compare(big, Tensor::Vector<int64_t>({(int64_t{1} << 60) + 1}), {kSummed}).passed());
  EXPECT_THAT(Compare(big, big.As(kUint64), {}).detail, HasSubstr("uint64[1]"));
  EXPECT_THAT(Compare(big, big.Reshaped({1, 1}), {}).detail, HasSubstr("int64[1,1]"));
}

TEST(Compare, TellsAStepAtATieFromAWrongScale) {
  const Tensor source = Quantized(Random(0, 1), 60);
  Tensor file = source.Clone();
  file.mutable_values<int8_t>()[7] += 1;
  EXPECT_TRUE(Compare(source, file, {kQuantized}).passed());
  file.mutable_values<int8_t>()[7] += 1;
  EXPECT_FALSE(Compare(source, file, {kQuantized}).passed());
  EXPECT_THAT(Compare(source, Quantized(Random(0, 1), 60.06F), {kQuantized}).detail,
              HasSubstr("too many for rounding at ties"));
}

TEST(Compare, RandomTensorsAgreeInDistribution) {
  for (uint64_t seed = 1; seed < 30; ++seed) {
    EXPECT_TRUE(Compare(Random(0, 0), Random(0, seed), {kRandom}).passed());
  }
  EXPECT_FALSE(Compare(Random(0, 0), Random(1, 1), {kRandom}).passed());
}

TEST(Draw, FitsTheRole) {
  using enum InputRole::Kind;
  auto draw = [](InputRole role, DType dtype, int round) {
    return Draw({"x", dtype, {500}, role}, round, 3).ToVector<double>();
  };
  for (int round = 0; round < kRanges; ++round) {
    EXPECT_THAT(draw({kIndex, 3}, kFloat32, round), testing::Each(testing::AnyOf(0, 1, 2)));
    EXPECT_THAT(draw({kLength, 2}, kInt32, round), testing::Each(testing::AnyOf(1, 2)));
    EXPECT_THAT(draw({kIndex, 1000}, kInt8, round), testing::Each(testing::Ge(0)));
  }
  EXPECT_THAT(draw({kPixels}, kFloat32, 0), testing::Contains(testing::Gt(250)));
  EXPECT_EQ(draw({}, kFloat32, 0), draw({}, kFloat32, 0));
}

}  // namespace
}  // namespace onnxferry::check
