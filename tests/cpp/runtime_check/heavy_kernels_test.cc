// What no ONNX operator reaches. The rest is compared with ONNX's node cases and ONNX Runtime.

#include <cstdint>

#include <gmock/gmock.h>

#include "runtime_check/kernels/convolution.h"
#include "runtime_check/kernels/matmul.h"
#include "runtime_check/kernels/pooling.h"
#include "tests/cpp/support/matchers.h"

namespace onnxferry::kernels {
namespace {

using testing::ElementsAre;

TEST(MatMul, SumsHalvesInFloat32) {
  const Tensor x = Tensor::Vector<float>({2048, 1, 1}).As(kFloat16);
  const Tensor sum = MatMul(x, Tensor::Full(kFloat16, {3}, 1));
  EXPECT_EQ(sum.dtype(), kFloat16);
  EXPECT_EQ(sum.Item<float>(), 2050);
}

TEST(MatMul, IsExactForIntegersBeyondTheByteRange) {
  const Tensor x = Tensor::Vector<std::int16_t>({32767, 3});
  EXPECT_THAT(MatMul(x, x).ToVector<int32_t>(), ElementsAre(32767 * 32767 + 9));
}

TEST(AveragePool, DividesByTheTapsThatAreAskedFor) {
  // The window covers one place of padding on each side, the image, and one place beyond.
  const Window window = {{.kernel = 5, .pad_before = 1, .pad_after = 1, .output = 1}};
  const Tensor x = Tensor::Of<float>({1, 1, 2}, {5, 15});
  EXPECT_EQ(AveragePool(x, window, Divisor::kImage).Item<float>(), 10);
  EXPECT_EQ(AveragePool(x, window, Divisor::kPaddedImage).Item<float>(), 5);
  EXPECT_EQ(AveragePool(x, window, Divisor::kKernel).Item<float>(), 4);
}

TEST(MaxPool, RejectsWindowsThatWouldFillTheMemory) {
  const Window window = {{.kernel = 1 << 17, .output = 1 << 17}};
  EXPECT_THAT([&] { MaxPool(Tensor::Zeros(kFloat32, {1, 1, 1 << 18}), window); },
              Rejects("past the limit"));
}

TEST(ImageToColumns, GivesARowForEachTap) {
  const Tensor x = Tensor::Of<float>({1, 1, 3}, {1, 2, 3});
  const Tensor columns = ImageToColumns(x, {{.kernel = 2, .pad_before = 1, .output = 3}});
  EXPECT_THAT(columns.shape(), ElementsAre(1, 2, 3));
  EXPECT_THAT(columns.ToVector<float>(), ElementsAre(0, 1, 2, 1, 2, 3));
}

TEST(Convolve, RejectsOperandsThatDoNotSuitEachOther) {
  const Tensor x = Tensor::Zeros(kFloat32, {1, 4, 5});
  const Tensor weight = Tensor::Zeros(kFloat32, {2, 4, 3});
  const Window window = {{.kernel = 3, .output = 3}};
  EXPECT_THAT(Convolve(x, weight, {}, window).shape(), ElementsAre(1, 2, 3));
  EXPECT_THAT([&] { Convolve(x, weight, {}, window, /*groups=*/2); }, Rejects("2 groups"));
  EXPECT_THAT([&] { Convolve(x, weight, Tensor::Zeros(kFloat32, {3}), window); },
              Rejects("the bias is"));
  EXPECT_THAT([&] { Convolve(x, weight, {}, {{.kernel = 2, .output = 3}}); },
              Rejects("kernel [2]"));
  EXPECT_THAT([&] { Convolve(x, weight, {}, {{.kernel = 3, .stride = 0, .output = 3}}); },
              Rejects("must all be positive"));
}

}  // namespace
}  // namespace onnxferry::kernels
