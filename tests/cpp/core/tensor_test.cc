#include "core/tensor.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "tests/cpp/support/matchers.h"

namespace onnxferry {
namespace {

using testing::ElementsAre;

TEST(Tensor, ConvertsFloatsToIntegersAsX86Does) {
  const Tensor x = Tensor::Vector<float>({-1.9F, 300, NAN, 3e9F});
  constexpr int32_t kLowest = std::numeric_limits<int32_t>::lowest();
  EXPECT_THAT(x.ToVector<int32_t>(), ElementsAre(-1, 300, kLowest, kLowest));
  EXPECT_THAT(x.ToVector<uint8_t>(), ElementsAre(255, 44, 0, 0));
}

TEST(Tensor, RoundsToHalfPrecisionTiesToEven) {
  const Tensor x = Tensor::Vector<float>({2049, 2051, 70000});
  EXPECT_THAT(x.As(kFloat16).ToVector<float>(), ElementsAre(2048, 2052, INFINITY));
}

TEST(Tensor, CopiesMisalignedViews) {
  alignas(float) char buffer[1 + sizeof(float)] = {};
  const float value = 1.5;
  std::memcpy(buffer + 1, &value, sizeof value);
  const Tensor view = Tensor::View(kFloat32, {1}, buffer + 1, nullptr);
  EXPECT_NE(static_cast<const void*>(view.bytes().data()), buffer + 1);
  EXPECT_EQ(view.Item<float>(), 1.5);
}

TEST(Tensor, RejectsShapesPastTheLimitWithoutAllocating) {
  EXPECT_THAT([] { Tensor::Zeros(kFloat32, {1LL << 40, 1LL << 40}); }, Rejects("past the limit"));
  EXPECT_THAT([] { Tensor::Zeros(kFloat32, {2, -1}); }, Rejects("negative size"));
}

TEST(DType, KnowsWhichConversionsLoseNothing) {
  EXPECT_TRUE(Holds(kFloat16, kUint8));
  EXPECT_TRUE(Holds(kFloat64, kInt32));
  EXPECT_FALSE(Holds(kFloat32, kInt32));
  EXPECT_FALSE(Holds(kUint8, kInt8));
  EXPECT_FALSE(Holds(kFloat16, kBFloat16));
}

}  // namespace
}  // namespace onnxferry
